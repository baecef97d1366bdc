# frozen_string_literal: true

require "json"
require "socket"
require "zlib"

# Pyroscope's push API on loopback, with the rules and default limits of its source: pkg/distributor, pkg/ingester,
# pkg/validation, pkg/phlaredb/{head,delta}.go and pkg/block/section_profiles.go.
# It shares no code with Slotlight's encoder.
class PyroscopeMock
  PATH = "/push.v1.PusherService/Push"

  class Refusal < StandardError
    attr_reader :status

    def initialize(message, status = 400)
      super(message)
      @status = status
    end
  end

  Request = Struct.new(:line, :headers, :body, :time)
  Sample = Struct.new(:stack, :figures, :labels)

  # One message of a protocol buffer.
  class Message
    def self.varint(bytes, at)
      value = shift = 0
      loop do
        byte = bytes.getbyte(at) or raise Refusal, "a varint is cut off"
        value |= (byte & 127) << shift
        shift += 7
        at += 1
        return [value >= 2**63 ? value - (2**64) : value, at] if byte < 128
      end
    end

    def initialize(bytes)
      @fields = Hash.new { |hash, number| hash[number] = [] }
      at = 0
      at = read_field(bytes, at) while at < bytes.bytesize
    end

    def number(field) = @fields[field].last || 0

    def bytes(field) = @fields[field].last || +""

    def texts(field) = @fields[field].map { _1.dup.force_encoding("UTF-8") }

    def messages(field) = @fields[field].map { Message.new(_1) }

    def numbers(field) = @fields[field].flat_map { _1.is_a?(Integer) ? _1 : unpack(_1) }

    private

    def read_field(bytes, at)
      key, at = Message.varint(bytes, at)
      value, at = Message.varint(bytes, at)
      raise Refusal, "bad wire type" unless [0, 2].include?(key & 7)
      raise Refusal, "a field is cut off" if key & 7 == 2 && at + value > bytes.bytesize

      @fields[key >> 3] << (key.nobits?(7) ? value : bytes.byteslice(at, value))
      key.nobits?(7) ? at : at + value
    end

    def unpack(bytes, at = 0)
      [].tap { |values| values[values.size], at = Message.varint(bytes, at) while at < bytes.bytesize }
    end
  end

  # A pprof profile that the distributor would let in.
  class Profile
    attr_reader :labels, :id, :gzipped, :time_ns, :types, :samples, :comments

    def initialize(labels, raw_sample)
      @labels = labels
      @id = raw_sample.bytes(2)
      @gzipped = raw_sample.bytes(1)
      read(Message.new(check_size(Zlib.gunzip(@gzipped))))
      check
    end

    # Labels of the series win over those of a sample.
    def series = samples.map { _1.labels.merge(labels) }.uniq

    # What the distributor hands to an ingester: one profile for each set of labels.
    def label_groups = samples.group_by { _1.labels.merge(labels) }.values.map { |own| dup.tap { _1.samples = own } }

    protected

    attr_writer :samples

    private

    def check_size(bytes)
      raise Refusal, "the profile exceeds the size limit" if bytes.bytesize > 4 << 20
      raise Refusal.new("push rate limit exceeded", 429) if bytes.bytesize > 2 << 20

      bytes
    end

    def read(profile)
      @strings = profile.texts(6)
      @time_ns = profile.number(9)
      @comments = profile.numbers(13).map { @strings.fetch(_1) }
      period = profile.messages(11).flat_map { pair(_1) }
      @types = profile.messages(1).map { [labels["__name__"], *pair(_1), *period].join(":") }
      @samples = read_samples(profile, read_frames(profile))
    end

    def pair(message) = [1, 2].map { @strings.fetch(message.number(_1)) }

    def read_frames(profile)
      names = profile.messages(5).to_h { [_1.number(1), @strings.fetch(_1.number(2))] }
      frames = profile.messages(4).to_h { [_1.number(1), names.fetch(_1.messages(4).first.number(1))] }
      raise Refusal, "an id is 0" if names.key?(0) || frames.key?(0)

      frames
    end

    def read_samples(profile, frames)
      profile.messages(2).map do |sample|
        stack = sample.numbers(1).map { frames.fetch(_1) }.reverse.first(1000)
        Sample.new(stack, sample.numbers(2), sample.messages(3).to_h { pair(_1) })
      end
    end

    def check
      now = Time.now.to_f
      { "empty profile" => types.empty?,
        "outside of ingestion window" => !(time_ns / 1e9).between?(now - 3600, now + 600),
        "exceeds the samples count limit" => samples.size > 16_000,
        "sample value length mismatch" => samples.any? { _1.figures.size != types.size },
        "string 0 should be empty" => @strings.first != "",
        "invalid utf8 string" => !@strings.all?(&:valid_encoding?),
        "sample type contains -" => types.join.include?("-") }.each { |text, broken| raise Refusal, text if broken }
      series.each { check_labels(_1) }
    end

    # Names are held to the rule of the older servers, which is the stricter one.
    def check_labels(all)
      raise Refusal, "too many label names" if all.size > 30
      raise Refusal, "no metric or service name" if all.values_at("__name__", "service_name").any? { _1.to_s.empty? }

      all.each do |name, value|
        raise Refusal, "invalid label name '#{name}'" unless name.match?(/\A[a-zA-Z_]\w{0,1023}\z/)
        raise Refusal, "invalid label value" unless value.valid_encoding? && value.bytesize <= 2048
      end
    end
  end

  # `profiles` has all that was stored, repeats included.
  attr_reader :requests, :profiles

  # Called with each request. It returns nil to have it stored and answered, [status, headers, body] to answer in its
  # place, or :mute to have it stored with no answer.
  attr_writer :meddler

  # The most active series that the ingester allows.
  attr_writer :series_limit

  def initialize(authorization: nil, tenant: nil)
    @required = { "authorization" => authorization, "x-scope-orgid" => tenant }.compact
    @server = TCPServer.new("127.0.0.1", 0)
    @requests = []
    @profiles = []
    @sockets = []
    @meddler = nil
    @series_limit = 5000
    @active_series = {}
    @thread = Thread.new { loop { serve(@server.accept) } }
  end

  def url = @url ||= "http://127.0.0.1:#{@server.addr[1]}"

  def close
    @thread.kill.join
    [@server, *@sockets].each(&:close)
  end

  # What a query finds after compaction, which keeps one profile for each series and time. Rows are [sample, value].
  def query(type, **selector)
    seen = {}
    profiles.select { _1.types.include?(type) }.flat_map do |profile|
      rows = stored_rows(profile, type).select { |sample, _| selector.transform_keys(&:to_s) <= sample.labels }
      rows.group_by { |sample, _| [sample.labels, profile.time_ns / 1_000_000] }
          .flat_map { |key, group| seen.key?(key) ? [] : seen[key] = group }
    end
  end

  def total(type, **selector) = query(type, **selector).sum(&:last)

  private

  # Running totals of allocations only set the base for the next ones, and a negative value drops its sample.
  def stored_rows(profile, type)
    return [] if type.start_with?("memory:alloc_") && profile.labels["__delta__"] != "false"

    column = profile.types.index(type)
    profile.samples.reject { _1.figures.any?(&:negative?) }
           .map { [Sample.new(_1.stack, _1.figures, _1.labels.merge(profile.labels)), _1.figures[column]] }
  end

  def serve(socket)
    @sockets << socket
    request = read_request(socket) or return socket.close
    @requests << request
    meddling = @meddler&.call(request)
    answer = meddling.is_a?(Array) ? meddling : handle(request)
    respond(socket, *answer) unless meddling == :mute
  rescue SystemCallError
    socket.close
  end

  def read_request(socket)
    line, *lines = socket.binmode.gets("\r\n\r\n")&.split("\r\n")
    headers = lines.to_h { |text| text.split(/: */, 2).then { |name, value| [name.downcase, value] } }
    body = socket.read(headers["content-length"].to_i)
    Request.new(line, headers, body, Time.now) if headers["content-length"] == body&.bytesize.to_s
  end

  def respond(socket, status, headers = {}, body = "")
    lines = headers.merge("Content-Length" => body.bytesize).map { |name, value| "#{name}: #{value}\r\n" }
    socket.write("HTTP/1.1 #{status} Status\r\n#{lines.join}\r\n#{body}")
    socket.close
  end

  def handle(request)
    return [404] unless request.line.start_with?("POST #{PATH} ")
    return [415] unless request.headers["content-type"] == "application/proto"
    return [401] unless @required <= request.headers

    store(Message.new(request.body).messages(1).flat_map { read_series(_1) })
    [200, { "Content-Type" => "application/proto" }]
  rescue Refusal => e
    code = e.status == 429 ? "resource_exhausted" : "invalid_argument"
    [e.status, { "Content-Type" => "application/json" }, JSON.generate(code:, message: e.message)]
  end

  def read_series(series)
    pairs = series.messages(1).map { |label| [1, 2].map { label.texts(_1).last.to_s } }
    raise Refusal, "duplicate label name" if pairs.to_h.size < pairs.size

    series.messages(2).map { Profile.new(pairs.to_h, _1) }
  end

  # The ingester stores the groups in turn, and keeps those before one that fails.
  def store(added)
    raise Refusal, "no profiles received" if added.empty?

    added.flat_map(&:label_groups).each do |group|
      group.series.product(group.types).each { activate(_1) }
      profiles << group
    end
  end

  # A group has a series for each sample type. Those that found room keep it, even if the next finds none.
  def activate(series)
    if @active_series.size >= @series_limit && !@active_series.key?(series)
      raise Refusal.new("Maximum active series limit exceeded (#{@active_series.size}/#{@series_limit})", 429)
    end

    @active_series[series] = true
  end
end
