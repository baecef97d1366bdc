# frozen_string_literal: true

# A thousand objects in each way that programs leak. With an argument, it also writes a dump there.
COUNT = 1000
%i[Session Local Variable Cached Shared Global Member Weak Attached].each { Object.const_set(_1, Class.new) }
Order = Struct.new(:number, :customer)
Link = Struct.new(:rest)

module Events
  @subscribers = []
  def self.subscribe(&block) = @subscribers << block
end

class Store
  @cache = {}
  @@shared = [] # rubocop:disable Style/ClassVars

  def self.fill(key)
    @cache[key] = Cached.new
    @@shared << Shared.new
  end
end

def handle
  session = Session.new
  Events.subscribe { :ok } # the block captures `session` without using it
  session
end

ORDERS = Array.new(COUNT) { Order.new(_1, Member.new) }
LIST = COUNT.times.inject(nil) { |rest, _| Link.new(rest) }
NOTE = String.new("a secret").tap { _1.instance_variable_set(:@attached, Array.new(COUNT) { Attached.new }) }
WEAK = ObjectSpace::WeakMap.new
FAR = [[[Array.new(COUNT) { Weak.new.tap { |weak| WEAK[weak] = weak } }]]].freeze
$registry = Array.new(COUNT) { Global.new }
Thread.current[:requests] = Array.new(COUNT) { Local.new }
Thread.current.thread_variable_set(:context, Array.new(COUNT) { Variable.new })
COUNT.times do |key|
  handle
  Store.fill(key)
end

if ARGV[0]
  require "objspace"
  GC.start
  File.open(ARGV[0], "w") { |file| ObjectSpace.dump_all(output: file, full: ARGV[1] == "full") }
end
