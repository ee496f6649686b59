# R's answers with competing events counted. Run from this folder: Rscript make_answers.R
suppressMessages({ library(survival); library(riskRegression); library(prodlim); library(rms); library(jsonlite) })

# `old` and `new` are two models' risks by the horizon. Status 2 is a competing event.
draw <- function(seed, n, horizon, censoring, competing, ticks, digits) {
  set.seed(seed)
  x <- rnorm(n); z <- rnorm(n)
  ends <- cbind(rexp(n, censoring), rexp(n, 0.12 * exp(0.7 * x + 0.5 * z)), rexp(n, competing * exp(0.4 * x)))
  risk <- function(index) pmin(pmax(round(1 - exp(-0.08 * horizon * exp(index)), digits), 0.02), 0.98)
  list(horizon = horizon, data = data.frame(
    time = round(apply(ends, 1, min) * ticks) / ticks, event = apply(ends, 1, which.min) - 1,
    old = risk(0.9 * x), new = risk(0.4 * x + 0.5 * z + 0.2), group = 1 + (x > -0.4) + (x > 0.6)))
}
cohorts <- list(
  distinct_times = draw(1, 250, 5, 0.1, 0.12, 1e4, 4),
  tied_times = draw(2, 250, 4, 0.2, 0.25, 2, 2))

z95 <- qnorm(0.975)
limits <- function(value, se) c(value, value - z95 * se, value + z95 * se)

answers <- function(d, h) {
  d$id <- seq_len(nrow(d)); d$t <- pmin(d$time, h); d$cause <- ifelse(d$time <= h, d$event, 0)
  models <- c("old", "new"); own <- list(); paired <- list()
  fine_gray <- function(terms) {
    rows <- finegray(Surv(t, factor(cause, 0:2)) ~ ., d, etype = "1")
    coxph(reformulate(terms, "Surv(fgstart, fgstop, fgstatus)"), rows, weights = fgwt, cluster = id, model = TRUE)
  }

  # Wolbers' c: a patient with a competing event is followed for ever without the event.
  for_ever <- ifelse(d$cause == 2, h + 1, d$t)
  fits <- lapply(models, function(m) concordance(Surv(for_ever, d$cause == 1) ~ d[[m]], reverse = TRUE, influence = 1))
  for (i in 1:2) own[[models[i]]]$harrell_c <- limits(fits[[i]]$concordance, sqrt(fits[[i]]$var))
  paired$harrell_c <- limits(fits[[2]]$concordance - fits[[1]]$concordance,
                             sqrt(sum((fits[[2]]$dfbeta - fits[[1]]$dfbeta)^2)))

  uncut <- data.frame(time = d$time + 1e-6 * (d$time == h & d$event == 0), status = d$event)
  score <- Score(list(old = d$old, new = d$new), Hist(time, status) ~ 1, uncut, times = h, cause = 1,
                 cens.model = "km", summary = "ipa")
  for (name in c("AUC", "Brier")) {
    scores <- as.data.frame(score[[name]]$score); contrasts <- as.data.frame(score[[name]]$contrasts)
    for (m in models) own[[m]][[tolower(name)]] <- as.numeric(scores[scores$model == m, c(name, "lower", "upper")])
    paired[[tolower(name)]] <- as.numeric(
      contrasts[contrasts$reference == "old", c(paste0("delta.", name), "lower", "upper")])
  }

  observed <- summary(survfit(Surv(t, factor(cause, 0:2)) ~ 1, d), times = h)$pstate[2]
  for (m in models) {
    d$index <- log(-log(1 - d[[m]]))
    d$bend <- rcspline.eval(d$index, quantile(d$index, c(0.1, 0.5, 0.9)))[, 1]
    slope <- fine_gray("index"); smooth <- fine_gray(c("index", "bend"))
    fitted <- 1 - summary(survfit(smooth, d[c("index", "bend")], se.fit = FALSE), times = h)$surv
    own[[m]]$scaled_brier <- I(score$Brier$score$IPA[score$Brier$score$model == m])
    own[[m]]$oe <- I(observed / mean(d[[m]]))
    own[[m]]$slope <- limits(coef(slope), sqrt(vcov(slope)))
    own[[m]]$ici <- I(mean(abs(fitted - d[[m]])))
  }
  by_group <- fine_gray("factor(group)")
  list(own = own, paired = paired, wald = by_group$wald.test, ratios = summary(by_group)$conf.int[, c(1, 3, 4)],
       incidence = summary(survfit(Surv(t, factor(cause, 0:2)) ~ group, d), times = h)$pstate[, 2])
}

for (name in names(cohorts)) {
  stored <- with(cohorts[[name]], c(
    list(made_with = sapply(c("survival", "riskRegression"), function(p) paste(p, packageVersion(p)), USE.NAMES = FALSE),
         data = as.list(data), horizon = horizon),
    answers(data, horizon)))
  write_json(stored, paste0(name, ".json"), auto_unbox = TRUE, digits = I(11), na = "null")
}
