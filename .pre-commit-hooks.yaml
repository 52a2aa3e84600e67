- id: supervisor-leaks
  name: private strings of the supervisor profile
  entry: supervisor leaks
  language: system
