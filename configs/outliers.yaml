# Invoices that look wrong. `audit` is not an input: it only scores what is found.
data: outliers.csv
problem: outliers
target: audit
