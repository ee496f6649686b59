# Draws the test cohorts and stores R's answers for them. Run from this folder: Rscript make_answers.R
suppressMessages({
  library(survival); library(riskRegression); library(pROC); library(cmprsk); library(rms); library(jsonlite)
})

# `old` and `new` are two models' risks by the horizon. Coarse `ticks` a year tie the times, and few
# `digits` the risks. Status 2 is a competing event.
draw <- function(seed, n, horizon, censoring, ticks, digits, competing = 0, hazard = 0.12) {
  set.seed(seed)
  x <- rnorm(n); z <- rnorm(n)
  ends <- cbind(rexp(n, censoring), rexp(n, hazard * exp(0.7 * x + 0.5 * z)), rexp(n) / competing)
  risk <- function(index) pmin(pmax(round(1 - exp(-hazard * horizon * exp(index)), digits), 0.02), 0.98)
  list(horizon = horizon, data = data.frame(
    time = round(apply(ends, 1, min) * ticks) / ticks, event = apply(ends, 1, which.min) - 1,
    old = risk(0.9 * x), new = risk(0.6 * x + 0.5 * z + 0.2),
    group = 1 + (x > -0.4) + (x > 0.6), marker = round(z + x, 1), flag = z > 1.2))
}
cohorts <- list(
  plain = draw(1, 300, 5, 0.08, 1e4, 4),
  heavy_censoring = draw(2, 400, 4, 0.6, 12, 3),
  whole_years = draw(3, 250, 5, 0.2, 1, 2),
  tied_risks = draw(4, 200, 3, 0.35, 4, 1),
  competing = draw(5, 300, 5, 0.15, 12, 2, competing = 0.12),
  small = draw(6, 45, 4, 0.25, 2, 2),
  rare_events = draw(7, 500, 5, 0.3, 365, 3, hazard = 0.02))

z95 <- qnorm(0.975)
limits <- function(value, se) c(value, max(value - z95 * se, 0), min(value + z95 * se, 1))
tested <- function(value, se) c(value, value - z95 * se, value + z95 * se, 2 * pnorm(-abs(value / se)))
curve <- function(fit) list(time = fit$time, value = fit$surv, low = fit$lower, high = fit$upper,
                            at_risk = fit$n.risk, median = unname(summary(fit)$table["median"]))

answers <- function(d, horizon) {
  h <- if (is.null(horizon)) Inf else horizon
  d$t <- pmin(d$time, h); d$e <- as.integer(d$event == 1 & d$time <= h)
  models <- c("old", "new"); own <- list(old = list(), new = list()); paired <- list()

  for (measure in c("harrell_c", "uno_c")) {
    fits <- lapply(models, function(m) concordance(Surv(t, e) ~ d[[m]], d, reverse = TRUE, influence = 1,
                                                   timewt = if (measure == "uno_c") "n/G2" else "n"))
    for (i in 1:2) own[[i]][[measure]] <- limits(fits[[i]]$concordance, sqrt(fits[[i]]$var))
    paired[[measure]] <- tested(fits[[2]]$concordance - fits[[1]]$concordance,
                                sqrt(sum((fits[[2]]$dfbeta - fits[[1]]$dfbeta)^2)))
  }
  rocs <- lapply(models, function(m) roc(d$e, d[[m]], levels = 0:1, direction = "<"))
  delong <- roc.test(rocs[[2]], rocs[[1]], method = "delong", paired = TRUE)
  paired$auc_binary <- c(-diff(delong$estimate), delong$conf.int, delong$p.value)
  for (i in 1:2) {
    own[[i]]$auc_binary <- as.numeric(ci.auc(rocs[[i]]))[c(2, 1, 3)]
    fit <- coxph(Surv(t, e) ~ d[[models[i]]], d)
    own[[i]]$aic <- I(AIC(fit)); own[[i]]$bic <- I(BIC(fit))
  }
  by_group <- summary(coxph(Surv(t, e) ~ factor(group), d))
  cause <- factor(ifelse(d$time <= h, d$event, 0), 0:2)
  incidence <- survfit(Surv(d$t, cause) ~ 1, conf.type = "log-log")
  flags <- table(d$flag, d$group)
  result <- list(
    youden = as.numeric(coords(rocs[[2]], "best", transpose = FALSE)[1, ]),
    curves = lapply(1:3, function(g) curve(survfit(Surv(t, e) ~ 1, d[d$group == g, ], conf.type = "log-log"))),
    log_rank = with(survdiff(Surv(t, e) ~ group, d), c(chisq, pvalue)),
    hazard_ratios = cbind(by_group$conf.int[, c(1, 3, 4)], by_group$coefficients[, 5]),
    incidence = list(value = incidence$pstate[, 2], low = incidence$lower[, 2], high = incidence$upper[, 2],
                     cmprsk = timepoints(cuminc(d$t, as.character(cause), cencode = "0"), 2)$est[1]))
  if (is.null(horizon)) return(c(result, list(
    own = own, paired = paired,
    median_follow_up = curve(survfit(Surv(time, event == 0) ~ 1, d))$median,
    kruskal = kruskal.test(d$marker, d$group)$p.value,
    chi_square = suppressWarnings(chisq.test(flags, correct = FALSE)$p.value),
    fisher = fisher.test(table(d$flag, d$group == 3)[, ])$p.value,
    correlation = with(cor.test(d$marker, d$old), c(estimate, p.value)))))

  # Score takes the uncut times. Those that end at the horizon without the event move just past it.
  uncut <- data.frame(time = d$time + 1e-6 * (d$time == h & d$event != 1), status = as.integer(d$event == 1))
  score <- Score(list(old = d$old, new = d$new), Surv(time, status) ~ 1, uncut, times = h,
                 cens.model = "km", summary = "ipa")
  for (measure in c("auc", "brier")) {
    part <- score[[if (measure == "auc") "AUC" else "Brier"]]
    for (m in models) own[[m]][[measure]] <- with(as.data.frame(part$score)[part$score$model == m, ],
                                                  c(get(if (measure == "auc") "AUC" else "Brier"), lower, upper))
    contrast <- as.data.frame(part$contrasts)[part$contrasts$reference == "old", ]
    paired[[measure]] <- c(contrast[[grep("delta", names(contrast))]], contrast$lower, contrast$upper, contrast$p)
  }
  observed <- 1 - summary(survfit(Surv(t, e) ~ 1, d), times = h)$surv
  for (m in models) {
    d$index <- log(-log(1 - d[[m]]))
    knots <- quantile(d$index, c(0.1, 0.5, 0.9))
    if (anyDuplicated(knots)) knots <- quantile(unique(d$index), c(0.1, 0.5, 0.9))
    spline <- function(x) data.frame(index = x, bend = rcspline.eval(x, knots)[, 1])
    d$bend <- spline(d$index)$bend
    slope <- coxph(Surv(t, e) ~ index, d); smooth <- coxph(Surv(t, e) ~ index + bend, d)
    at <- function(x) summary(survfit(smooth, spline(x), conf.type = "log-log"), times = h)
    own[[m]]$scaled_brier <- I(score$Brier$score$IPA[score$Brier$score$model == m])
    own[[m]]$oe <- I(observed / mean(d[[m]]))
    own[[m]]$slope <- c(coef(slope), confint(slope))
    own[[m]]$ici <- I(mean(abs(1 - at(d$index)$surv - d[[m]])))
    result$smooth_start[[m]] <- with(at(log(-log(1 - quantile(d[[m]], 0.01)))), 1 - c(surv, upper, lower))
  }
  class <- function(risk) findInterval(risk, c(0.1, 0.3, 0.5)) / 4
  result$papers <- c(
    with(improveProb(class(d$old), class(d$new), d$e),
         list(nri = tested(nri, se.nri), nri_event = tested(nri.ev, se.nri.ev), nri_nonevent = tested(nri.ne, se.nri.ne))),
    with(improveProb(d$old, d$new, d$e), list(idi = tested(idi, se.idi))))
  c(result, list(own = own, paired = paired))
}

for (name in names(cohorts)) {
  d <- cohorts[[name]]$data; horizon <- cohorts[[name]]$horizon
  stored <- list(made_with = sapply(c("survival", "riskRegression", "pROC", "cmprsk", "Hmisc"),
                                    function(p) paste(p, packageVersion(p)), USE.NAMES = FALSE),
                 data = as.list(d), horizon = horizon,
                 at_horizon = answers(d, horizon), all_follow_up = answers(d, NULL))
  write_json(stored, paste0(name, ".json"), auto_unbox = TRUE, digits = I(11), na = "null")
}
