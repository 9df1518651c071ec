models:
  segments: {method: kmeans, from: households.activity, columns: [recency, frequency, spend], k: 5}
