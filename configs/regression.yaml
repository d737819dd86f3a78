# What will a flat sell for? regression.py generates the data.
data: regression.csv
name: flat-prices
target: price
budget: 30
