# With "kept", each query's prepared statement is remembered. Otherwise only SQLite's page cache fills, up to its limit.
require "sqlite3"
require "tempfile"
require_relative "../work"

FILE = Tempfile.new
DATABASE = SQLite3::Database.new(FILE.path)
DATABASE.execute_batch("PRAGMA cache_size = -16000; PRAGMA synchronous = OFF; CREATE TABLE notes (text)")
DATABASE.transaction { 8000.times { DATABASE.execute("INSERT INTO notes VALUES (zeroblob(3000))") } }
COLUMNS = Array.new(30) { "length(text) + #{_1}" }.join(", ")
STATEMENTS = []
ROWS = Random.new(1)

def look_up
  statement = DATABASE.prepare("SELECT #{COLUMNS} FROM notes WHERE rowid = #{ROWS.rand(1..8000)}")
  statement.execute.to_a
  ARGV.fetch(0) == "kept" ? STATEMENTS << statement : statement.close
end

5000.times do |number|
  look_up
  small_request(number)
end
