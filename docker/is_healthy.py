"""Exit 0 if Airflow calls this part healthy. Usage: is_healthy.py PART

`airflow jobs check` would take seconds of CPU each time, for importing Airflow.
"""

import json
import sys
import urllib.request

# Docker hands its own proxy settings to containers, and a proxy cannot reach them.
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
with direct.open("http://api-server:8080/api/v2/monitor/health") as answer:
    part = json.load(answer)[sys.argv[1]]
print(part)
sys.exit(part["status"] != "healthy")
