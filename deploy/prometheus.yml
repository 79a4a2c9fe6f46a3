# docs/deploying.md installs this, with one of the keys in API_KEY as judgeport.key beside it.
scrape_configs:
  - job_name: judgeport
    scrape_interval: 15s
    authorization:
      credentials_file: judgeport.key
    static_configs:
      - targets: ["127.0.0.1:2358"]
