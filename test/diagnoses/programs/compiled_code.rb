# finds: growth Object#compile
# objects: 50_000
# Each rule's code and pattern are kept. Their memory is Ruby's own and in no String, Array or Hash, but is not native.
require_relative "../work"

RULES = []
STEPS = "total += 1\n" * 100

def compile(number)
  RULES << [RubyVM::InstructionSequence.compile("total = #{number}\n#{STEPS}"), /#{number}(a|b){90}/]
end

8000.times do |number|
  small_request(number)
  compile(number)
end
