# Writes answers.json: what R's mice gives. Run from this folder: Rscript answers.R
suppressMessages({library(survival); library(mice); library(jsonlite)})
set.seed(1)
pooled <- function(fits, dfcom = NULL) {
  found <- pool(fits, dfcom = dfcom)
  with(found$pooled, list(coefficient = estimate, se = sqrt(t), between = b, df = df, lambda = lambda,
                          p = summary(found)$p.value))
}

# The pbc data, with its own gaps. Every setting of mice is its default, but for the rounds.
liver <- transform(pbc, event = as.integer(status == 2), bili = log(bili), copper = log(copper), ascites = factor(ascites))
liver <- liver[c("time", "event", "age", "bili", "albumin", "protime", "copper", "chol", "trig", "platelet", "ascites")]
liver$hazard <- nelsonaalen(liver, time, event)
predictors <- make.predictorMatrix(liver)
predictors[, "time"] <- 0
imputed <- mice(liver, m = 200, maxit = 10, predictorMatrix = predictors, printFlag = FALSE)
cox <- with(imputed, coxph(Surv(time, event) ~ age + bili + albumin + protime + copper + chol + trig + platelet + ascites))
patient <- data.frame(age = 55, bili = 1, albumin = 3.4, protime = 11, copper = 5, chol = 300, trig = 120,
                      platelet = 250, ascites = factor(1, 0:1))
curves <- sapply(cox$analyses, function(fit) with(summary(survfit(fit, patient), times = 5 * 365.25), c(surv, std.err)))
log_hazard <- pool.scalar(log(-log(curves[1, ])), (curves[2, ] / (curves[1, ] * log(curves[1, ])))^2)
copper_c <- sapply(complete(imputed, "all"), function(d) unlist(concordance(Surv(time, event) ~ copper, d, reverse = TRUE)[c("concordance", "var")]))
log_odds <- pool.scalar(qlogis(copper_c[1, ]), copper_c[2, ] / (copper_c[1, ] * (1 - copper_c[1, ]))^2)
limits <- function(found) found$qbar + c(0, -1, 1) * qt(0.975, found$df) * sqrt(found$t)

# A binary outcome and an unordered category, which mice imputes by polytomous and logistic regression.
n <- 500
d <- data.frame(age = round(rnorm(n), 2))
d$site <- factor(sapply(d$age, function(age) sample(c("a", "b", "c"), 1, prob = exp(c(0, age, -0.5 * age)))))
d$marker <- factor(rbinom(n, 1, plogis(0.5 * d$age + (d$site == "c"))))
d$event <- rbinom(n, 1, plogis(-1 + 0.5 * d$age - 0.6 * (d$site == "b") + (d$site == "c") + 0.8 * (d$marker == 1)))
d$site[runif(n) < plogis(-1.5 + d$event + 0.5 * d$age)] <- NA
d$marker[runif(n) < plogis(-1 - d$event)] <- NA
logistic <- with(mice(d, m = 200, maxit = 10, printFlag = FALSE), glm(event ~ age + site + marker, binomial))

# The arithmetic of pooling alone, on five of those fits.
few <- logistic$analyses[1:5]
answers <- list(
  pbc = c(pooled(cox), list(survival = exp(-exp(limits(log_hazard))), copper_c = plogis(limits(log_odds)))),
  binary = c(pooled(logistic), list(data = transform(d, marker = as.integer(marker) - 1))),
  rules = c(pooled(as.mira(few), 495), list(estimates = lapply(few, function(fit) unname(coef(fit))),
                                            covariances = lapply(few, function(fit) unname(vcov(fit)))))
)
write_json(answers, "answers.json", digits = 12, dataframe = "columns", na = "null")
