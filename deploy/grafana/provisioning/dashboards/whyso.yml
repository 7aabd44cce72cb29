apiVersion: 1
providers:
  - name: whyso
    folder: Whyso
    type: file
    options: {path: /etc/whyso/dashboards}
