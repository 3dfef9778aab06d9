Benchmark Time Summary: 
  MG: 50.5
  Total: 60.5
Floating Point Operations Summary: 
  Raw SpMV: 1e+10
  Total: 2e+11
GFLOP/s Summary: 
  Raw SpMV: 4.5
  Raw Total: 3.75
  Total with convergence and optimization phase overhead: 3.5
__________ Final Summary __________: 
  HPCG result is VALID with a GFLOP/s rating of: 3.5
      HPCG 2.4 Rating (for historical value) is: 3.6
