# Suspended, this is the template for a reload by hand:
#   kubectl create job reload-1 --from=cronjob/starfeed-reload
apiVersion: batch/v1
kind: CronJob
metadata:
  name: starfeed-reload
  labels:
    app.kubernetes.io/name: starfeed
spec:
  suspend: true
  schedule: "0 3 * * 0"
  concurrencyPolicy: Forbid
  # Without it, lifting the suspension would start the last missed run at once.
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      # The request outlives the pod, so a second pod would ask for a second reload.
      backoffLimit: 0
      ttlSecondsAfterFinished: 604800
      template:
        metadata:
          labels:
            app.kubernetes.io/name: starfeed
            app.kubernetes.io/component: reload
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          containers:
            - name: starfeed
              image: starfeed
              imagePullPolicy: IfNotPresent
              # Status 3 is a finished reload with rejects, which have an alert of their own.
              command: [sh, -c, 'starfeed "$@" || [ $? = 3 ]', sh]
              args: [reload]
              workingDir: /etc/starfeed
              env:
                - {name: STARFEED_LOG_FORMAT, value: json}
              envFrom:
                - secretRef: {name: starfeed}
              # The limit is the daemon's, as the Job does the work itself when no daemon runs.
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 2Gi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
              volumeMounts:
                - {name: pipeline, mountPath: /etc/starfeed, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: pipeline
              configMap: {name: starfeed}
            - name: tmp
              emptyDir: {}
