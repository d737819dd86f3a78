# How much may a share move on each of the next ten days? volatility.py generates the data.
data: volatility.csv
name: share-risk
problem: volatility
target: close
time: date
horizon: 10
