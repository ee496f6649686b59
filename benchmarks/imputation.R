# Times mice with a pooled Cox fit. Usage: Rscript imputation.R COHORT.csv IMPUTATIONS ROUNDS REPEATS
suppressMessages({library(survival); library(mice)})
given <- commandArgs(trailingOnly = TRUE)
patients <- read.csv(given[1], na.strings = "", stringsAsFactors = TRUE)
yes_no <- sapply(patients, function(column) all(column %in% c(0, 1, NA))) & names(patients) != "event"
patients[yes_no] <- lapply(patients[yes_no], factor)
terms <- setdiff(names(patients), c("time", "event"))
work <- function(patients, m, rounds) {
  patients$hazard <- nelsonaalen(patients, time, event)
  predictors <- make.predictorMatrix(patients)
  predictors[, "time"] <- 0
  imputed <- mice(patients, m = m, maxit = rounds, predictorMatrix = predictors, printFlag = FALSE)
  summary(pool(lapply(complete(imputed, "all"), function(one) coxph(reformulate(terms, "Surv(time, event)"), one))))
}
set.seed(0)
invisible(work(head(patients, 400), 2, 1))
taken <- numeric(as.integer(given[4]))
for (at in seq_along(taken)) {
  taken[at] <- system.time(found <- work(patients, as.integer(given[2]), as.integer(given[3])))[["elapsed"]]
}
cat(median(taken), found$estimate[1], found$std.error[1])
