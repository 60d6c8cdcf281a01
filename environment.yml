# conda env create -f environment.yml
# conda activate clusterlib
# pip install --no-deps -e .
name: clusterlib
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - charset-normalizer>=3.3
  - ipyevents>=2.0.2
  - ipykernel>=6.29,!=7.0.*
  - ipywidgets>=8.1.2
  - joblib>=1.4
  - jupyterlab>=4.2
  - llvmlite>=0.43
  - matplotlib-base>=3.9
  - nbclient>=0.10
  - nbconvert-core>=7.16.6
  - nbformat>=5.10.4
  - numba>=0.60
  - numpy>=2.0
  - pandas>=2.2.2
  - pillow>=10.3
  - python-calamine>=0.5.4
  - scikit-learn>=1.6
  - scipy>=1.13
  - threadpoolctl>=3.5
  - tqdm>=4.66.3
  - xlsxwriter>=3.2
  # For the tests
  - hypothesis>=6.100
  - nbval>=0.11
  - pytest>=8.2
