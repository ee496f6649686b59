# Writes development.json: interactions, strata, logistic fits and the bootstrap, as R gives them.
# Run from this folder: Rscript development.R
suppressMessages({library(survival); library(rms); library(jsonlite)})
set.seed(3)
n <- 400
d <- data.frame(age = round(rnorm(n, 60, 10)), size = round(rlnorm(n, 1, 0.5), 1), marker = rbinom(n, 1, 0.4),
                site = sample(c("a", "b", "c"), n, TRUE), noise = round(rnorm(n), 2))
index <- with(d, 0.04 * (age - 60) + 0.2 * (size - 3) + 0.5 * marker + 0.02 * marker * (age - 60))
times <- cbind(rexp(n, 0.1), rweibull(n, ifelse(d$site == "c", 2, 1), 6 * exp(-index)), rexp(n, 0.05))
d$time <- ceiling(apply(times, 1, min) * 12) / 12
d$event <- apply(times, 1, which.min) - 1
d$y <- rbinom(n, 1, plogis(index - 0.8))
knots <- c(45, 56, 63, 76)
exact <- glm.control(1e-14)

estimates <- function(fit) list(coefficient = I(unname(coef(fit))), se = I(unname(sqrt(diag(vcov(fit))))))
curves <- function(fit) t(sapply(1:6, function(row)
  unlist(summary(survfit(fit, d[row, ], conf.type = "log-log"), times = 2)[c("surv", "lower", "upper")])))
tests <- function(fit) { found <- anova(fit); data.frame(row = rownames(found), statistic = found[, 1], df = found[, 2], row.names = NULL) }
probabilities <- function(fit) with(predict(fit, d[1:6, ], se.fit = TRUE), plogis(cbind(fit, fit - qnorm(0.975) * se.fit, fit + qnorm(0.975) * se.fit)))

products <- coxph(Surv(time, event == 1) ~ age + size + marker + site + age:size + age:marker + marker:site, d)
stratified <- coxph(Surv(time, event == 1) ~ age + size + marker + age:marker + strata(site), d)
long <- finegray(Surv(time, factor(event, 0:2)) ~ age + size + site + id + strata(site), cbind(d, id = 1:n), etype = "1")
gray <- coxph(Surv(fgstart, fgstop, fgstatus) ~ age + size + strata(site), long, weights = fgwt, cluster = id)
shrunk <- coxph(Surv(time, event == 1) ~ age + size + marker + age:marker + strata(site), d, init = 0.8 * coef(stratified), iter.max = 0)
logistic <- glm(y ~ age + size + marker + site + age:marker, binomial, d, control = exact)
d$shrunk <- 0.8 * predict(logistic)
d$half <- 0.5 * predict(logistic) + 1

# The bootstrap, on resamples that are stored: of patients in the order in which we hold them.
replay <- function(ordered, risk_of, smooth, judge) {
  drawn <- t(replicate(8, sort(sample(n, replace = TRUE))))
  grid <- seq(quantile(risk_of(ordered, ordered), 0.02), quantile(risk_of(ordered, ordered), 0.98), length.out = 50)
  curve <- function(patients, risk) approx(risk, smooth(patients, risk), grid, ties = mean)$y
  gains <- apply(drawn, 1, function(rows) {
    risk <- risk_of(ordered[rows, ], ordered)
    curve(ordered[rows, ], risk[rows]) - curve(ordered, risk)
  })
  apparent <- curve(ordered, risk_of(ordered, ordered))
  list(drawn = drawn - 1, predicted = grid, apparent = apparent, corrected = apparent - rowMeans(gains, na.rm = TRUE),
       optimism = rowMeans(apply(drawn, 1, function(rows) judge(ordered, rows))))
}
spline <- function(x) rcspline.eval(x, quantile(x, c(0.1, 0.5, 0.9)), inclx = TRUE)
small <- y ~ age + size + marker + noise
binary <- replay(d[order(-d$y), ],
  function(own, all) predict(glm(small, binomial, own, control = exact), all, type = "response"),
  function(own, risk) fitted(glm(own$y ~ spline(qlogis(risk)), binomial, control = exact)),
  function(all, rows) {
    all$index <- predict(glm(small, binomial, all[rows, ], control = exact), all)
    auc <- function(part) concordance(y ~ index, part)$concordance
    c(auc(all[rows, ]) - auc(all), unname(coef(glm(y ~ index, binomial, all))[2]))
  })
by_two <- function(fit, patients) 1 - c(summary(survfit(fit, patients, se.fit = FALSE), times = 2)$surv)
timed <- Surv(time, event == 1) ~ age + size + marker + noise
cox <- replay(d[order(d$time, d$event != 1), ],
  function(own, all) by_two(coxph(timed, own, model = TRUE), all),
  function(own, risk) {
    own <- data.frame(time = pmin(own$time, 2), event = own$event == 1 & own$time <= 2, unname(spline(log(-log(1 - risk)))[, 1:2]))
    by_two(coxph(Surv(time, event) ~ X1 + X2, own, model = TRUE), own)
  },
  function(all, rows) c(0, 0))
cox$optimism <- NULL

lrm_fit <- lrm(small, d, x = TRUE, y = TRUE)
validated <- rms::validate(lrm_fit, B = 1000)
calibrated <- calibrate(lrm_fit, B = 500, predy = binary$predicted)

write_json(list(
  data = d[c("age", "size", "marker", "site", "noise", "time", "event", "y")],
  products = c(estimates(products), list(curves = curves(products))),
  stratified = c(estimates(stratified), list(curves = curves(stratified), zph = cox.zph(stratified)$table[, "chisq"])),
  gray = estimates(gray), shrunk = curves(shrunk)[, 1],
  knots = lapply(3:7, function(count) rcspline.eval(d$noise, nk = count, knots.only = TRUE)),
  cox_anova = tests(cph(Surv(time, event == 1) ~ rcs(age, knots) * marker + site, d, eps = 1e-10)),
  logistic_anova = tests(lrm(y ~ rcs(age, knots) * marker + site, d, eps = 1e-10)),
  logistic = c(estimates(logistic), list(aic = AIC(logistic), risks = probabilities(logistic),
    shrunk = probabilities(glm(y ~ offset(shrunk), binomial, d, control = exact))[, 1],
    intercept_only = probabilities(glm(y ~ offset(half), binomial, d, control = exact)),
    sloped = probabilities(glm(y ~ half, binomial, d, control = exact)))),
  binary = binary, cox = cox,
  rms = list(corrected_c = 0.5 + validated["Dxy", "index.corrected"] / 2, corrected_slope = validated["Slope", "index.corrected"],
             optimism = calibrated[, "optimism"])
), "development.json", digits = I(12), auto_unbox = TRUE, dataframe = "columns", na = "null")
