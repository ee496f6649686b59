# Writes strata.json: fits stratified by two columns, on the data of development.json.
# Run from this folder: Rscript strata.R
suppressMessages({library(survival); library(jsonlite)})
d <- as.data.frame(read_json("development.json", simplifyVector = TRUE)$data)
d$id <- seq_len(nrow(d))
d$both <- interaction(d$site, d$marker)

estimates <- function(fit) list(coefficient = I(unname(coef(fit))), se = I(unname(sqrt(diag(vcov(fit))))))
fit <- coxph(Surv(time, event == 1) ~ age + size + strata(site, marker), d)
curves <- t(sapply(1:12, function(row)
  unlist(summary(survfit(fit, d[row, ], conf.type = "log-log"), times = 2)[c("surv", "lower", "upper")])))
long <- finegray(Surv(time, factor(event, 0:2)) ~ age + size + both + id + strata(both), d, etype = "1")
gray <- coxph(Surv(fgstart, fgstop, fgstatus) ~ age + size + strata(both), long, weights = fgwt, cluster = id)

write_json(list(cox = estimates(fit), curves = curves, gray = estimates(gray)), "strata.json", digits = I(12))
