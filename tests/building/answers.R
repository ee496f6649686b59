# Writes answers.json: seeded data sets and what R makes of them. Run from this folder: Rscript answers.R
suppressMessages({library(survival); library(rms); library(jsonlite)})
set.seed(1)

simulate <- function(n, censoring, grain) {
  d <- data.frame(age = round(rnorm(n, 60, 10)), size = round(rlnorm(n, 1, 0.6), 1) + 0.1,
                  marker = rbinom(n, 1, 0.4), site = sample(c("a", "b", "c"), n, TRUE), noise = round(rnorm(n), 2))
  rate <- with(d, 0.15 * exp(0.03 * (age - 60) + 0.5 * log(size) + 0.5 * marker + 0.4 * (site == "c")))
  times <- cbind(rexp(n, censoring), rexp(n, rate), rexp(n, 0.08))
  d$time <- round(apply(times, 1, min) / grain) * grain
  d$event <- apply(times, 1, which.min) - 1
  d
}

estimates <- function(fit) list(coefficient = I(unname(coef(fit))), se = I(unname(sqrt(diag(vcov(fit))))))

backward <- function(d, kept) {
  removed <- list()
  fit <- function(terms) coxph(reformulate(c("1", terms), "Surv(time, event == 1)"), d)
  while (length(kept)) {
    full <- fit(kept)
    p <- sapply(kept, function(term) {
      less <- fit(setdiff(kept, term))
      pchisq(2 * (full$loglik[2] - tail(less$loglik, 1)), length(coef(full)) - length(coef(less)), lower.tail = FALSE)
    })
    if (max(p) < 0.1) return(list(removed = I(names(removed)), removed_p = I(unlist(removed, use.names = FALSE)), kept = as.list(p)))
    removed[[names(which.max(p))]] <- max(p)
    kept <- setdiff(kept, names(which.max(p)))
  }
}

# The real-world risks of the first three patients by year 2: two causes, and refits of fixed weights.
competing <- function(d, long) {
  d$id <- seq_len(nrow(d))
  d$state <- factor(d$event, 0:2)
  both <- coxph(Surv(time + 1, state) ~ age + size + marker, d, id = id, ties = "breslow")
  causes <- lapply(1:2, function(k) coxph(Surv(time, event == k) ~ age + size + marker, d))
  # Within a step the causes share those who leave in the ratio of their hazards, as in survfit's multi-state curves.
  # Efron's rule takes the tied events of both causes together, and each cause has its share of that step.
  incidence <- function(fits) sapply(1:3, function(row) {
    steps <- sapply(fits, function(fit) {
      exits <- coxph(update(formula(fit), Surv(time, event > 0) ~ .), d, init = coef(fit), iter.max = 0, model = TRUE)
      curve <- survfit(exits, d[row, ], se.fit = FALSE)
      share <- survfit(fit, d[row, ], se.fit = FALSE)$n.event / pmax(curve$n.event, 1)
      (diff(c(0, curve$cumhaz)) * share)[curve$time <= 2 + 1e-9]
    })
    total <- rowSums(steps)
    colSums(steps / pmax(total, 1e-300) * exp(total - cumsum(total)) * (1 - exp(-total)))
  })
  cut <- transform(d, event = ifelse(time > 2 + 1e-9, 0, event), time = pmin(time, 2))
  cut_long <- finegray(Surv(time + 1, factor(event, 0:2)) ~ ., cut, etype = "1")
  gray <- function(terms, data, ...) coxph(reformulate(terms, "Surv(fgstart, fgstop, fgstatus)"), data, weights = fgwt, cluster = id, ...)
  gray_risk <- function(fit) 1 - c(summary(survfit(fit, d[1:3, ], se.fit = FALSE), times = 3, extend = TRUE)$surv)
  sloped <- gray("I(0.4 * size)", cut_long)
  list(estimates = lapply(causes, estimates), risks = incidence(causes),
       multi_state = t(summary(survfit(both, d[1:3, ]), times = 3)$pstate[1, , 2:3]),
       offset_risks = incidence(list(coxph(Surv(time, event == 1) ~ size, d, init = 0.4, iter.max = 0),
                                     coxph(Surv(time, event == 2) ~ size, d, init = -0.2, iter.max = 0))),
       gray_offset = gray_risk(gray("size", long, init = 0.4, iter.max = 0)), gray_slope = estimates(sloped),
       gray_anchored = gray_risk(gray("size", long)))
}

answer <- function(d) {
  terms <- c("age", "size", "marker", "site", "noise")
  fit <- coxph(Surv(time, event == 1) ~ age + size + marker + site + noise, d)
  curves <- summary(survfit(fit, d[1:3, ], conf.type = "log-log"), times = 1:2)
  centred <- as.list(colMeans(model.matrix(fit)))
  plain <- coxph(Surv(time, event == 1) ~ ., cbind(d[c("time", "event")], model.matrix(fit)))
  steps <- survfit(plain, as.data.frame(centred), censor = FALSE)
  forms <- coxph(Surv(time, event == 1) ~ rcs(age, c(48, 56, 63, 72)) + log(size) + pmin(noise, 0.5), d)
  bands <- coxph(Surv(time, event == 1) ~ cut(size, c(-Inf, 2, 4, Inf)) + relevel(factor(site), "b"), d)
  # finegray cannot start a row at time 0, and a shift changes no coefficient.
  long <- finegray(Surv(time + 1, factor(event, 0:2)) ~ ., cbind(d, id = seq_len(nrow(d))), etype = "1")
  gray <- coxph(Surv(fgstart, fgstop, fgstatus) ~ age + size + marker + site + noise, long, weights = fgwt, cluster = id)
  shifted <- coxph(Surv(time, event == 1) ~ offset(0.4 * size), d)
  list(competing = competing(d, long), data = d, cox = estimates(fit), aic = AIC(fit), forms = estimates(forms), bands = estimates(bands),
       univariate = unlist(lapply(terms, function(term) unname(coef(coxph(reformulate(term, "Surv(time, event == 1)"), d))))),
       survival = curves$surv, low = curves$lower, high = curves$upper,
       baseline = list(time = steps$time, survival = steps$surv),
       zph = as.list(as.data.frame(cox.zph(fit)$table)), backward = backward(d, terms),
       fine_gray = estimates(gray), fine_gray_survival = summary(survfit(gray, d[1:3, ], se.fit = FALSE), times = 3)$surv,
       offset_survival = summary(survfit(shifted, d[1, ]), times = 2)$surv)
}

sets <- list(smooth = simulate(150, 0.1, 0.0001), monthly = simulate(200, 0.2, 1 / 12), yearly = simulate(160, 0.1, 1),
             censored = simulate(250, 1.2, 0.25), small = simulate(45, 0.05, 0.5))

# rms draws each resample with sample(n, replace = TRUE), so the same seed replays them.
d <- sets$monthly
d <- d[order(d$time, d$event != 1), ]
set.seed(2)
drawn <- t(replicate(10, sample(nrow(d), replace = TRUE)))
set.seed(2)
checked <- rms::validate(cph(Surv(time, event == 1) ~ age + size + marker + noise, d, x = TRUE, y = TRUE, eps = 1e-8), B = 10)
# rms stops its refits early, so the same steps are also taken to full precision.
exact <- rowMeans(apply(drawn, 1, function(rows) {
  d$index <- predict(coxph(Surv(time, event == 1) ~ age + size + marker + noise, d[rows, ]), d)
  c_of <- function(part) concordance(Surv(time, event == 1) ~ index, part, reverse = TRUE)$concordance
  c(c_of(d[rows, ]) - c_of(d), c_of(d[-rows, ]), coef(coxph(Surv(time, event == 1) ~ index, d)))
}))
optimism <- list(drawn = drawn - 1, exact = unname(exact), apparent_c = 0.5 + checked["Dxy", "index.orig"] / 2,
                 corrected_c = 0.5 + checked["Dxy", "index.corrected"] / 2, corrected_slope = checked["Slope", "index.corrected"])

write_json(list(sets = lapply(sets, answer), optimism = optimism), "answers.json", digits = I(12), auto_unbox = TRUE, dataframe = "columns")
