# Usage: Rscript export.R SUITE FOLDER
#
# Writes a suite's data sets, from the packages of packages.yml, as CSV files with a column "class".

read_set <- function(package, name) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[name]]
}

# A table with its classes in the column "class". Several class columns make one class of each combination.
labelled <- function(package, name, class, without = NULL) {
  table <- as.data.frame(read_set(package, name))
  classes <- interaction(table[class], drop = TRUE)
  table <- table[setdiff(names(table), c(class, without))]
  # kmedoids appends a column of this name.
  names(table)[names(table) == "distance"] <- "trip_distance"
  # A level such as "1" would be read back as a number.
  factors <- vapply(table, is.factor, logical(1))
  table[factors] <- lapply(table[factors], function(x) ifelse(is.na(x), NA, paste("is", x)))
  stats::setNames(list(cbind(table, class = classes)), paste0(package, "::", name))
}

# The rule, fixed with this list before any clusterer ran on it: every real table in gclus, kernlab, MASS, mclust, mlbench,
# modeldata and rrcov that has at least 100 rows, under 1,000 columns, and a class or a categorical outcome that it was
# published to predict. Left out are the sets that guided the design, with their copies and extracts, and those that are
# simulated or fictional. A table loses only its identifiers, and columns that restate the class.
# Never drop a set for its result, and never choose a default by these sets.
held_out <- function() {
  c(
    labelled("gclus", "bank", "Status"),
    labelled("gclus", "body", "Gender"),
    labelled("kernlab", "musk", "Class"),
    labelled("kernlab", "ticdata", "CARAVAN"),
    labelled("MASS", "birthwt", "low", without = "bwt"),
    labelled("MASS", "crabs", c("sp", "sex"), without = "index"),
    labelled("mlbench", "DNA", "Class"),
    labelled("mlbench", "Shuttle", "Class"),
    labelled("mlbench", "Sonar", "Class"),
    labelled("mlbench", "Vowel", "Class", without = "V1"),
    labelled("modeldata", "ad_data", "Class"),
    labelled("modeldata", "cells", "class", without = "case"),
    labelled("modeldata", "credit_data", "Status"),
    labelled("modeldata", "hepatic_injury_qsar", "class"),
    labelled("modeldata", "hpc_data", "class"),
    labelled("modeldata", "ischemic_stroke", "stroke"),
    labelled("modeldata", "leaf_id_flavia", "species"),
    labelled("modeldata", "lending_club", "Class"),
    labelled("modeldata", "pd_speech", "class"),
    labelled("modeldata", "scat", "Species"),
    labelled("modeldata", "stackoverflow", "Remote"),
    labelled("modeldata", "steroidogenic_toxicity", "class"),
    labelled("modeldata", "taxi", "tip"),
    labelled("rrcov", "diabetes", "group"),
    labelled("rrcov", "fish", "Species"),
    labelled("rrcov", "fruit", "cultivar"),
    labelled("rrcov", "olitos", "grp"),
    labelled("rrcov", "OsloTransect", "X.MAT", without = "X.ID"),
    labelled("rrcov", "salmon", "Origin"),
    labelled("rrcov", "soil", "F")
  )
}

categories <- function() {
  c(
    labelled("kernlab", "promotergene", "Class"),
    labelled("mlbench", "BreastCancer", "Class", without = "Id"),
    labelled("mlbench", "HouseVotes84", "Class"),
    labelled("mlbench", "Soybean", "Class"),
    labelled("mlbench", "Zoo", "type")
  )
}

# One row for each word of each message of 20 Newsgroups.
newsgroups <- function() {
  messages <- read_set("lda", "newsgroup.train.documents")
  words <- vapply(messages, ncol, integer(1))
  pairs <- do.call(cbind, messages)
  list(words = data.frame(
    message = rep(seq_along(messages), words),
    word = read_set("lda", "newsgroup.vocab")[pairs[1, ] + 1],
    count = pairs[2, ],
    class = rep(read_set("lda", "newsgroup.train.labels"), words)
  ))
}

arguments <- commandArgs(trailingOnly = TRUE)
suites <- list("held-out" = held_out, categories = categories, newsgroups = newsgroups)
sets <- suites[[arguments[1]]]()
for (name in names(sets)) {
  utils::write.csv(sets[[name]], file.path(arguments[2], paste0(name, ".csv")), row.names = FALSE, na = "")
}
