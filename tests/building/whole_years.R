# Writes whole_years.json: two causes whose times are known only to the year, and R's risks by 3 years.
# Run from this folder: Rscript whole_years.R
suppressMessages({library(survival); library(riskRegression); library(prodlim); library(jsonlite)})
set.seed(4)
n <- 1000
d <- data.frame(id = 1:n, x = round(rnorm(n), 2), flag = rbinom(n, 1, 0.4))
times <- cbind(sample(1:10, n, TRUE), rexp(n, 0.25 * exp(0.4 * d$x + 0.3 * d$flag)), rexp(n, 0.2 * exp(-0.2 * d$x)))
d$exact <- apply(times, 1, min)
d$time <- ceiling(d$exact)
d$event <- apply(times, 1, which.min) - 1

by_cause <- function(fit) sapply(1:2, function(k) c(predictRisk(fit, as.data.frame(d)[c("x", "flag")], times = 3, cause = k)))
multi_state <- function(fit) summary(survfit(fit, d), times = 3)$pstate[1, , 2:3]
risks <- list(
  exact_times = multi_state(coxph(Surv(exact, factor(event)) ~ x + flag, d, id = id)),
  csc = by_cause(CSC(Hist(time, event) ~ x + flag, data.frame(d))),
  csc_breslow = by_cause(CSC(Hist(time, event) ~ x + flag, data.frame(d), ties = "breslow")),
  multi_state = multi_state(coxph(Surv(time, factor(event)) ~ x + flag, d, id = id)))
observed <- summary(survfit(Surv(time, factor(event)) ~ 1, d), times = 1:5)$pstate[, 2:3]

write_json(list(data = as.data.frame(d)[c("time", "event", "x", "flag")], aalen_johansen = observed,
                means = lapply(risks, colMeans), first = lapply(risks, head, 40)),
           "whole_years.json", digits = I(6), dataframe = "columns")
