# The R packages from which export.R takes public data sets.
name: packages
channels: [conda-forge, nodefaults]
dependencies:
  - r-base=4.5
  - r-gclus=1.3.3
  - r-kernlab=0.9_33
  - r-lda=1.5.2
  - r-mass=7.3_66
  - r-mclust=6.1.3
  - r-mlbench=2.1_8
  - r-modeldata=1.5.1
  - r-rrcov=1.7_7
