# R's side of benchmarks/validation.py: the measures and intervals of validate(resamples = 0) for two risks.
# Prints the median seconds, then the second model's estimates.
suppressMessages({library(survival); library(riskRegression); library(pROC)})
arguments <- commandArgs(trailingOnly = TRUE)
patients <- read.csv(arguments[1]); horizon <- as.numeric(arguments[2])

validate <- function(d) {
  d$t <- pmin(d$time, horizon); d$e <- as.integer(d$event == 1 & d$time <= horizon)
  risks <- list(old = d$old, new = d$new); y <- Surv(d$t, d$e)
  c_index <- lapply(c("n", "n/G2"), function(weight) {
    fits <- lapply(risks, function(risk) concordancefit(y, risk, reverse = TRUE, influence = 1, timewt = weight))
    c(fits$new$concordance, sqrt(sum((fits$new$dfbeta - fits$old$dfbeta)^2)))
  })
  score <- Score(risks, Surv(time, event) ~ 1, d, times = horizon, cens.model = "km", summary = "ipa")
  rocs <- lapply(risks, function(risk) roc(d$e, risk, levels = 0:1, direction = "<"))
  delong <- list(lapply(rocs, ci.auc), roc.test(rocs$new, rocs$old, method = "delong"))
  km <- function(among) 1 - min(survfit(y[among] ~ 1, se.fit = FALSE)$surv)
  observed <- km(TRUE)
  fits <- lapply(risks, function(risk) {
    cox <- function(x) coxph.fit(as.matrix(x), y, NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL)
    index <- log(-log(1 - risk))
    smooth <- cox(Hmisc::rcspline.eval(index, quantile(index, c(0.1, 0.5, 0.9)), inclx = TRUE))
    # A martingale residual is the event less the cumulative hazard, here of someone followed to the horizon.
    last <- which(d$t == horizon & d$e == 0)[1]
    hazard <- -smooth$residuals[last] * exp(smooth$linear.predictors - smooth$linear.predictors[last])
    c(oe = observed / mean(risk), slope = cox(index)$coefficients[[1]],
      ici = mean(abs(1 - exp(-hazard) - risk)), aic = 2 - 2 * cox(risk)$loglik[2])
  })
  move <- findInterval(d$new, c(0.25, 0.5)) - findInterval(d$old, c(0.25, 0.5))
  net <- km(move > 0) * mean(move > 0) - km(move < 0) * mean(move < 0)
  nri <- net / observed + (net - mean(sign(move))) / (1 - observed)
  lost <- survfit(Surv(d$t, 1 - d$e) ~ 1, se.fit = FALSE)
  weight <- 1 / c(1, lost$surv)[findInterval(d$t, lost$time, left.open = TRUE) + 1]
  gain <- d$new - d$old
  idi <- weighted.mean(gain, weight * d$e) - mean(gain[d$t == horizon & d$e == 0])
  c(harrell_c = c_index[[1]][1], uno_c = c_index[[2]][1], auc = score$AUC$score$AUC[2],
    auc_binary = rocs$new$auc[1], brier = score$Brier$score$Brier[3], fits$new, nri = nri, idi = idi)
}

found <- validate(patients)
taken <- c()
while (length(taken) < 5 && sum(taken) < 5) taken <- c(taken, system.time(validate(patients))[["elapsed"]])
cat(sprintf("seconds %.6f\n", median(taken)), sprintf("%s %.10f\n", names(found), found), sep = "")
