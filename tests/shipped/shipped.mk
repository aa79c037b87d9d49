# The image and the chart, run without a container engine or a cluster. CI leaves them out, as they are slow.

.PHONY: image-test chart-test

KUBERNETES := $(CURDIR)/.cache/kubernetes

$(KUBERNETES)/bin/kube-apiserver:
	$(CONDA) create --yes --quiet --prefix $(KUBERNETES) --override-channels --channel conda-forge \
	  kubernetes-server=1.34 kubernetes-client=1.34 etcd

# Needs root, and Debian's buildah and mmdebstrap.
image-test: $(TOOLS)
	pytest tests/shipped/test_image.py

chart-test: $(TOOLS) $(KUBERNETES)/bin/kube-apiserver
	pytest tests/shipped/test_chart.py
