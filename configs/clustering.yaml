# Segments of customers. `kind` is not an input: it only scores the clusters that are found.
data: clustering.csv
problem: clustering
target: kind
