# Which products are bought together. The data has a row for each product in an order.
data: rules.csv
problem: rules
id: order
item: product
