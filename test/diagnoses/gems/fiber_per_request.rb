# Each request runs in a fiber. Active Record 7.2.0 keeps a query cache for each, until its reaper's next minute.
gem "activerecord", ARGV.fetch(0)
require "logger"
require "active_record"

ActiveSupport::IsolatedExecutionState.isolation_level = :fiber
# With no reaper, the answer is the same on a machine so slow that the run takes that minute.
ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:", pool: 1, reaping_frequency: 0)
ActiveRecord::Base.with_connection { |database| database.create_table(:users) { _1.string :name } }

class User < ActiveRecord::Base; end

def look_up(id) = User.cache { User.where(id:).first.name }

def serve(number) = Fiber.new { look_up((number % 100) + 1) }.resume

User.insert_all(Array.new(100) { { name: "user #{_1}" } })
12_000.times { serve(_1) }
