apiVersion: batch/v1
kind: CronJob
metadata:
  name: starfeed-reload
spec:
  suspend: false
  schedule: "30 2 1 * *"
