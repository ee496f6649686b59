# Writes joint_tests.json: mice's D1 on stored imputations. It needs mitml. Run from this folder: Rscript joint_tests.R
suppressMessages({library(survival); library(mice); library(jsonlite)})
set.seed(2)
n <- 160
d <- data.frame(x = round(rnorm(n), 2), site = factor(sample(c("a", "b", "c", "d"), n, TRUE)))
end <- rexp(n, 0.08 * exp(0.4 * d$x + 0.6 * (d$site == "c")))
d$time <- round(pmin(end, 5), 3)
d$event <- as.integer(end < 5)
d$site[runif(n) < 0.25] <- NA
d$x[runif(n) < 0.25] <- NA
imputed <- mice(d, m = 6, printFlag = FALSE)

joint <- function(full, ...) t(sapply(list(...), function(less) D1(full, less)$result[1, 1:4]))
cox <- joint(with(imputed, coxph(Surv(time, event) ~ x * site)),
             with(imputed, coxph(Surv(time, event) ~ site)), with(imputed, coxph(Surv(time, event) ~ x)),
             with(imputed, coxph(Surv(time, event) ~ x + site)))
exact <- glm.control(1e-14)
logistic <- joint(with(imputed, glm(event ~ x * site, binomial, control = exact)),
                  with(imputed, glm(event ~ site, binomial)), with(imputed, glm(event ~ x, binomial)),
                  with(imputed, glm(event ~ x + site, binomial)))

# Each row is F, its two degrees of freedom and P: for x, for site, and for their interaction.
write_json(list(completed = lapply(1:6, complete, data = imputed), cox = cox, logistic = logistic),
           "joint_tests.json", digits = I(12), dataframe = "columns")
