metrics:
    - stressor: vm-rw
      bogo-ops: 1000
      bogo-ops-per-second-real-time: 500.000000
