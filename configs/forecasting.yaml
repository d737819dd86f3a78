# What will each store sell of each item? The last six months have a promotion plan and no sales,
# which makes `promotion` a regressor known in advance. forecasting.py generates the data.
data: forecasting.csv
name: store-sales
target: units
time: month
id: [store, item]
horizon: 6
