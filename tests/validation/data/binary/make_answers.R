# R's answers for a binary outcome. Run from this folder: Rscript make_answers.R
suppressMessages({ library(rms); library(pROC); library(jsonlite) })

set.seed(1)
n <- 300; x <- rnorm(n); z <- rnorm(n)
d <- data.frame(event = rbinom(n, 1, plogis(-1 + 0.9 * x + 0.7 * z)),
                old = round(plogis(-0.6 + 1.2 * x), 2), new = round(plogis(-1.1 + 0.8 * x + 0.7 * z), 4),
                group = 1 + (x > -0.4) + (x > 0.6))
d$old <- pmin(pmax(d$old, 0.01), 0.99)

exact <- glm.control(epsilon = 1e-14, maxit = 50)
fit <- function(formula) glm(formula, binomial, d, control = exact)
wald <- function(fit, term) unname(c(coef(fit)[term], confint.default(fit)[term, ]))
own <- list(); curves <- list(); val_prob <- list()
for (m in c("old", "new")) {
  d$risk <- d[[m]]; d$lp <- qlogis(d$risk)
  knots <- quantile(d$lp, c(0.1, 0.5, 0.9))
  spline <- function(lp) data.frame(lp = lp, bend = rcspline.eval(lp, knots)[, 1])
  d$bend <- spline(d$lp)$bend
  line <- fit(event ~ lp); smooth <- fit(event ~ lp + bend); brier <- mean((d$event - d$risk)^2)
  own[[m]] <- list(
    auc = as.numeric(ci.auc(roc(d$event, d$risk, levels = 0:1, direction = "<")))[c(2, 1, 3)],
    brier = I(brier), scaled_brier = I(1 - brier / mean((d$event - mean(d$event))^2)),
    oe = I(mean(d$event) / mean(d$risk)),
    intercept = wald(fit(event ~ offset(lp)), 1), intercept_with_slope = wald(line, 1), slope = wald(line, 2),
    ici = I(mean(abs(fitted(smooth) - d$risk))), aic = I(AIC(fit(event ~ risk))), bic = I(BIC(fit(event ~ risk))))
  val_prob[[m]] <- as.list(val.prob(d$risk, d$event, pl = FALSE)[c("C (ROC)", "Brier", "Intercept", "Slope")])
  start <- predict(smooth, spline(qlogis(quantile(d$risk, 0.01))), se.fit = TRUE)
  curves[[m]] <- plogis(start$fit + c(0, -1, 1) * qnorm(0.975) * start$se.fit)
}
rocs <- lapply(c("new", "old"), function(m) roc(d$event, d[[m]], levels = 0:1, direction = "<"))
delong <- roc.test(rocs[[1]], rocs[[2]], method = "delong", paired = TRUE)
class <- function(risk) findInterval(risk, c(0.1, 0.3, 0.5)) / 4
moves <- improveProb(class(d$old), class(d$new), d$event)
by_group <- fit(event ~ factor(group))

write_json(list(
  made_with = sapply(c("rms", "pROC"), function(p) paste(p, packageVersion(p)), USE.NAMES = FALSE),
  data = as.list(d[c("event", "old", "new", "group")]), own = own, val_prob = val_prob, curve_start = curves,
  paired = list(auc = c(-diff(delong$estimate), delong$conf.int, delong$p.value), nri = I(moves$nri),
                nri_event = I(moves$nri.ev), nri_nonevent = I(moves$nri.ne), idi = I(improveProb(d$old, d$new, d$event)$idi)),
  odds_ratios = lapply(2:3, function(term) exp(wald(by_group, term))),
  shares = lapply(1:3, function(g) with(prop.test(sum(d$event[d$group == g]), sum(d$group == g), correct = FALSE), c(estimate, conf.int)))
), "answers.json", auto_unbox = TRUE, digits = I(11))
