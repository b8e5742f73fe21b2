apiVersion: apps/v1
kind: Deployment
metadata:
  name: starfeed
  labels:
    app.kubernetes.io/name: starfeed
spec:
  # One loads and one stands by. A lock in the warehouse picks which.
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: starfeed
      app.kubernetes.io/component: daemon
  template:
    metadata:
      labels:
        app.kubernetes.io/name: starfeed
        app.kubernetes.io/component: daemon
    spec:
      automountServiceAccountToken: false
      # The Service would otherwise add variables named STARFEED_*.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: starfeed
                    app.kubernetes.io/component: daemon
      containers:
        - name: starfeed
          image: starfeed
          imagePullPolicy: IfNotPresent
          args: [run, --listen, "0.0.0.0:9464"]
          workingDir: /etc/starfeed
          env:
            - {name: STARFEED_LOG_FORMAT, value: json}
          envFrom:
            - secretRef: {name: starfeed}
          ports:
            - {name: http, containerPort: 9464}
          # The port opens before the first load, so this waits for Java alone.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 1Gi}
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
