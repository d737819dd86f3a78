# How likely each reading of a pump is, and how its measurements vary together.
data: density.csv
problem: density
