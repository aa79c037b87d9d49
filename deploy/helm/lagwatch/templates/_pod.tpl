{{/* The Secrets in use, by their folder under /etc/lagwatch. */}}
{{- define "lagwatch.secrets" -}}
{{- $kafka := .Values.kafka -}}
{{- $secrets := dict -}}
{{- range $folder, $source := dict "properties" $kafka.properties "ca" $kafka.tls.ca "client" $kafka.tls.client "sasl" $kafka.sasl.password -}}
  {{- with $source.existingSecret }}{{ $_ := set $secrets $folder . }}{{ end -}}
{{- end -}}
{{- range .Values.extraSecrets }}{{ $_ := set $secrets (printf "secrets/%s" .) . }}{{ end -}}
{{- toYaml $secrets -}}
{{- end }}

{{/* Options go in as LAGWATCH_* variables, so that `kubectl exec POD -- lagwatch doctor` has them too. */}}
{{- define "lagwatch.options" -}}
{{- $kafka := .Values.kafka -}}
{{- if not (or $kafka.servers $kafka.properties.existingSecret .Values.config .Values.extraArgs .Values.env) -}}
  {{- fail "no broker to ask; set kafka.servers, such as --set 'kafka.servers={kafka:9092}'" -}}
{{- end -}}
{{- if and (or $kafka.tls.ca.existingSecret $kafka.tls.client.existingSecret) (not $kafka.tls.enabled) -}}
  {{- fail "kafka.tls names a Secret, but TLS is off; set kafka.tls.enabled=true" -}}
{{- end -}}
{{- if and (or $kafka.sasl.username $kafka.sasl.password.existingSecret) (not $kafka.sasl.mechanism) -}}
  {{- fail "kafka.sasl names a user or a password, but no mechanism; set kafka.sasl.mechanism" -}}
{{- end -}}
CONFIG: /etc/lagwatch/config/lagwatch.toml{{ range .Values.teamConfigMaps }},/etc/lagwatch/teams/{{ . }}{{ end }}
{{- with $kafka.servers }}
KAFKA_SERVER: {{ join "," . | quote }}
{{- end }}
{{- with $kafka.clusterName }}
CLUSTER_NAME: {{ quote . }}
{{- end }}
{{- if $kafka.properties.existingSecret }}
KAFKA_PROPERTIES_FILE: /etc/lagwatch/properties/{{ $kafka.properties.key }}
{{- end }}
{{- if $kafka.tls.enabled }}
TLS_ENABLED: "true"
{{- end }}
{{- if $kafka.tls.ca.existingSecret }}
TLS_CA_FILE: /etc/lagwatch/ca/{{ $kafka.tls.ca.key }}
{{- end }}
{{- if $kafka.tls.client.existingSecret }}
TLS_CERT_FILE: /etc/lagwatch/client/{{ $kafka.tls.client.certKey }}
TLS_KEY_FILE: /etc/lagwatch/client/{{ $kafka.tls.client.keyKey }}
{{- end }}
{{- with $kafka.sasl.mechanism }}
SASL_ENABLED: "true"
SASL_MECHANISM: {{ . }}
{{- end }}
{{- with $kafka.sasl.username }}
SASL_USERNAME: {{ quote . }}
{{- end }}
{{- if $kafka.sasl.password.existingSecret }}
SASL_PASSWORD_FILE: /etc/lagwatch/sasl/{{ $kafka.sasl.password.key }}
{{- end }}
{{- end }}

{{/* A workload's selector and pod. Takes `root`, and the `component` that tells its pods from the others'. */}}
{{- define "lagwatch.pods" -}}
{{- $root := .root -}}
{{- $values := $root.Values -}}
{{- $secrets := include "lagwatch.secrets" $root | fromYaml -}}
selector:
  matchLabels:
    {{- include "lagwatch.selector" $root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
template:
  metadata:
    labels:
      {{- include "lagwatch.selector" $root | nindent 6 }}
      app.kubernetes.io/component: {{ .component }}
      {{- with $values.podLabels }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    annotations:
      checksum/config: {{ sha256sum $values.config | quote }}
      {{- with $values.podAnnotations }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  spec:
    serviceAccountName: {{ include "lagwatch.name" $root }}
    automountServiceAccountToken: false
    enableServiceLinks: false
    securityContext:
      {{- toYaml $values.podSecurityContext | nindent 6 }}
    {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
    {{- with get $values $field }}
    {{- dict $field . | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- if not $values.affinity }}
    affinity:
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  {{- include "lagwatch.selector" $root | nindent 18 }}
    {{- end }}
    containers:
      - name: lagwatch
        {{- $repository := required "set image.repository to where you pushed the image" $values.image.repository }}
        image: {{ print $repository ":" ($values.image.tag | default $root.Chart.AppVersion) | quote }}
        imagePullPolicy: {{ $values.image.pullPolicy }}
        {{- with $values.extraArgs }}
        args:
          {{- toYaml . | nindent 10 }}
        {{- end }}
        env:
          {{- range $name, $value := include "lagwatch.options" $root | fromYaml }}
          - name: LAGWATCH_{{ $name }}
            {{- /* Kubernetes expands $(NAME), and reads $$ as $. */}}
            value: {{ $value | replace "$" "$$" | quote }}
          {{- end }}
          {{- if gt (int $values.shards) 1 }}
          - name: LAGWATCH_TOTAL_SHARDS
            value: {{ int $values.shards | quote }}
          - name: LAGWATCH_SHARD
            valueFrom:
              fieldRef:
                fieldPath: metadata.name
          {{- end }}
          {{- with $values.env }}
          {{- toYaml . | nindent 10 }}
          {{- end }}
        ports:
          - name: metrics
            containerPort: 9308
        {{- pick $values "livenessProbe" "readinessProbe" "resources" "securityContext" | toYaml | nindent 8 }}
        volumeMounts:
          - name: config
            mountPath: /etc/lagwatch/config
            readOnly: true
          {{- range $index, $name := $values.teamConfigMaps }}
          - name: team-{{ $index }}
            mountPath: /etc/lagwatch/teams/{{ $name }}
            readOnly: true
          {{- end }}
          {{- range $index, $folder := keys $secrets | sortAlpha }}
          - name: secret-{{ $index }}
            mountPath: /etc/lagwatch/{{ $folder }}
            readOnly: true
          {{- end }}
    volumes:
      - name: config
        configMap:
          name: {{ include "lagwatch.name" $root }}
      {{- range $index, $name := $values.teamConfigMaps }}
      - name: team-{{ $index }}
        configMap:
          name: {{ quote $name }}
          optional: true
      {{- end }}
      {{- range $index, $folder := keys $secrets | sortAlpha }}
      - name: secret-{{ $index }}
        secret:
          secretName: {{ get $secrets $folder | quote }}
      {{- end }}
{{- end }}
