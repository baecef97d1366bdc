# Real applications and gems, with their answers in the fields that answer.rb describes. Each has one of:
#   program: a Ruby file, with any `arguments`
#   rails: a command of the generated application
#   requests: how many Puma gets for each path, evenly mixed. $N in a path is the request's number.

rails/runner:
  finds: nothing
  rails: runner 1

rails/test:
  finds: nothing
  rails: test

rails/healthy:
  finds: nothing
  requests: { /products/$N: 1500, /products/$N.json: 700, /products/new: 400, /shelves/$N: 400 }

rails/subscriber:
  finds: growth OrdersController#show
  label: endpoint=orders#show
  snapshot line: Notifications.subscribe
  objects: 160_000
  requests: { /products/$N: 1500, /shelves/$N: 300, /orders/$N: 1000 }

rails/remembered_searches:
  finds: growth SearchesController#show
  label: endpoint=searches#show
  objects: 240_000
  requests: { /products/$N: 1500, /shelves/$N: 300, /searches/$N: 700 }

rails/audit_trail:
  finds: growth PaymentsController#show
  label: endpoint=payments#show
  at least: unexplained
  objects: 0
  requests: { /products/$N: 1500, /shelves/$N: 300, /payments/$N: 700 }

rails/export:
  finds: peak ExportsController#show
  label: endpoint=exports#show
  requests: { /products/$N: 1500, /shelves/$N: 300, /exports/$N: 1 }

# The three leaks are within a factor of a few of each other, so any may come first.
rails/all_faults:
  finds: growth OrdersController#show or SearchesController#show or VisitsController#show
  also: OrdersController#show, SearchesController#show, VisitsController#show
  objects: 350_000
  requests: { /products/$N: 900, /orders/$N: 700, /searches/$N: 700, /visits/$N: 700, /exports/$N: 1 }

rails/busy_route:
  finds: cpu
  label: endpoint=forecasts#show
  options: --time cpu
  requests: { /products/$N: 700, /products/$N/edit: 500, /products/new: 500, /shelves/$N: 400, /forecasts/$N: 50 }

bench/server:
  finds: growth Audit.record
  objects: 8000
  program: ../../bench/workloads/server.rb

gems/grape-1.3.3:
  finds: growth Object#get
  objects: 60_000
  program: gems/grape_api.rb
  arguments: 1.3.3

gems/grape-1.4.0:
  finds: nothing
  program: gems/grape_api.rb
  arguments: 1.4.0

gems/logger-1.6.0:
  finds: growth Object#probe or Object#check_health
  objects: 35_000
  program: gems/quiet_probes.rb
  arguments: 1.6.0 with_level

# No release up to 1.7.0 mends with_level, so this twin sets the level itself.
gems/logger-1.6.0-avoided:
  finds: nothing
  program: gems/quiet_probes.rb
  arguments: 1.6.0 level=

gems/activerecord-7.2.0:
  finds: growth Object#serve or Object#look_up
  objects: 280_000
  program: gems/fiber_per_request.rb
  arguments: 7.2.0

gems/activerecord-7.2.1:
  finds: nothing
  program: gems/fiber_per_request.rb
  arguments: 7.2.1
