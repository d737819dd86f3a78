# Which pages of a site matter most. Each row is a link, weighted by its clicks.
data: ranking.csv
problem: ranking
source: page
target: next_page
edge_weight: clicks
