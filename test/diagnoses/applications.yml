# Real applications and gems, with their answers in the fields that answer.rb describes. Each has one of:
#   program: a Ruby file, with any `arguments`, and the version of its `ruby` if that is not 3.4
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
  objects: 0
  bytes: 200_000_000 or more
  requests: { /products/$N: 1500, /shelves/$N: 300, /payments/$N: 700 }

rails/export:
  finds: peak ExportsController#show
  label: endpoint=exports#show
  requests: { /products/$N: 1500, /shelves/$N: 300, /exports/$N: 1 }

rails/inventory:
  finds: peak InventoriesController#show
  label: endpoint=inventories#show
  requests: { /products/$N: 1500, /shelves/$N: 300, /inventories/$N: 1 }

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

# In the native leaks, `bytes` is the number of calls times the size that each loses.
native/json-2.9.1:
  finds: native Object#render
  gem: json
  bytes: 65_536_000
  program: gems/json_failure.rb
  arguments: 2.9.1 throw

native/json-3.1.0:
  finds: nothing
  program: gems/json_failure.rb
  arguments: 3.1.0 throw

native/json-2.6.1-basic-object:
  finds: native Object#render
  bytes: 65_536_000
  program: gems/json_failure.rb
  arguments: 2.6.1 basic_object
  ruby: "3.1"

native/json-2.9.1-basic-object:
  finds: nothing
  program: gems/json_failure.rb
  arguments: 2.9.1 basic_object

native/oj-3.12.2:
  finds: native Object#publish
  gem: oj
  bytes: 85_800_000
  program: gems/oj_strict_dump.rb
  arguments: 3.12.2

native/oj-3.12.3:
  finds: nothing
  program: gems/oj_strict_dump.rb
  arguments: 3.12.3

native/redcarpet-3.3.2:
  finds: native Object#renderer
  gem: redcarpet
  bytes: 62_400_000
  program: gems/redcarpet_renderers.rb
  arguments: 3.3.2

native/redcarpet-3.3.3:
  finds: nothing
  program: gems/redcarpet_renderers.rb
  arguments: 3.3.3

native/msgpack-1.7.3:
  finds: native Object#receive
  gem: msgpack
  bytes: 58_000_000
  program: gems/msgpack_recursion.rb
  arguments: 1.7.3

native/msgpack-1.7.4:
  finds: nothing
  program: gems/msgpack_recursion.rb
  arguments: 1.7.4

native/nokogiri-1.15.5:
  finds: native Object#scrape
  gem: nokogiri
  bytes: 40_000_000
  program: gems/nokogiri_cut_page.rb
  arguments: 1.15.5
  ruby: "3.1"

native/nokogiri-1.16.0:
  finds: nothing
  program: gems/nokogiri_cut_page.rb
  arguments: 1.16.0
  ruby: "3.1"

native/default_internal-3.1:
  finds: native Object#reset_encoding
  bytes: 43_200_000
  program: gems/ruby_itself.rb
  arguments: reset_encoding
  ruby: "3.1"

native/default_internal-3.4:
  finds: nothing
  program: gems/ruby_itself.rb
  arguments: reset_encoding

native/weak_map-3.1:
  finds: native Object#track_weakly
  bytes: 38_400_000
  program: gems/ruby_itself.rb
  arguments: track_weakly
  ruby: "3.1"

native/weak_map-3.4:
  finds: nothing
  program: gems/ruby_itself.rb
  arguments: track_weakly

native/regexp_timeout-3.2:
  finds: native Object#validate
  program: gems/regexp_timeout.rb
  ruby: "3.2.2"

native/regexp_timeout-3.4:
  finds: nothing
  program: gems/regexp_timeout.rb

native/ffi-forgotten:
  finds: native Object#decode
  bytes: 96_000_000
  program: gems/ffi_buffers.rb
  arguments: forgotten

native/ffi-collected:
  finds: nothing
  program: gems/ffi_buffers.rb
  arguments: collected

native/kept_documents:
  finds: growth Object#import
  bytes: 50_000_000 or more
  program: gems/nokogiri_documents.rb
  arguments: all

native/recent_documents:
  finds: nothing
  program: gems/nokogiri_documents.rb
  arguments: recent

native/kept_statements:
  finds: growth Object#look_up
  bytes: 50_000_000 or more
  program: gems/sqlite_statements.rb
  arguments: kept

native/page_cache:
  finds: nothing
  program: gems/sqlite_statements.rb
  arguments: closed
