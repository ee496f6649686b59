# Times a Cox fit, or without times a logistic one, with rms::validate. Usage: Rscript building.R COHORT.csv RESAMPLES REPEATS
suppressMessages({library(survival); library(rms)})
given <- commandArgs(trailingOnly = TRUE)
patients <- read.csv(given[1])
work <- function(resamples) {
  terms <- c("size_cm", "necrosis", "vascular_invasion", "grade", "depth", "location")
  fit <- if (is.null(patients[["time"]])) lrm(reformulate(terms, "event"), patients, x = TRUE, y = TRUE)
         else cph(reformulate(terms, "Surv(time, event == 1)"), patients, x = TRUE, y = TRUE)
  validate(fit, B = resamples)
}
set.seed(0)
invisible(work(3))
taken <- numeric(as.integer(given[3]))
for (at in seq_along(taken)) taken[at] <- system.time(found <- work(as.integer(given[2])))[["elapsed"]]
cat(median(taken), 0.5 + found["Dxy", "index.corrected"] / 2, found["Slope", "index.corrected"])
