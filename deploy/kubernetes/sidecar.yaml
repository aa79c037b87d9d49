# lagwatch beside one application, watching only its group. Needs Kubernetes 1.29.
# Replace both images, the broker and the group.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fraud-check
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: fraud-check
  template:
    metadata:
      labels:
        app.kubernetes.io/name: fraud-check
    spec:
      containers:
        - name: application
          image: registry.example/fraud-check:1.0.0
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
      initContainers:
        - name: lagwatch
          image: registry.example/lagwatch:0.2.0
          # Makes it a sidecar, which runs for as long as the application.
          restartPolicy: Always
          args:
            - --kafka.server=kafka:9092
            - --group=fraud-check
            - --metrics.detail=full
          ports:
            - name: lagwatch
              containerPort: 9308
          # No startup or readiness probe: either would hold up the application.
          livenessProbe:
            httpGet:
              path: /-/healthy
              port: lagwatch
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 48Mi
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
---
# Every pod's lagwatch reports the whole group. The rules and dashboards treat them as replicas.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: fraud-check-lagwatch
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: fraud-check
  podMetricsEndpoints:
    - port: lagwatch
      interval: 30s
