name: analysis
