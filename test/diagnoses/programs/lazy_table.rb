# finds: nothing
# A table is built in one step when it is first needed, past the middle of the run.
require_relative "../work"

def postcodes = $postcodes ||= (0...150_000).to_h { [_1, _1 % 977] }

def format_address(number) = compute("#{number} High Street".center(38).size)

900_000.times { format_address(_1) }
600_000.times { format_address(postcodes[_1 % 150_000]) }
