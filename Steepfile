# frozen_string_literal: true

target :source do
  signature "sig"
  check "lib", "ext", "exe/slotlight", "exe/slotlight-objspace-convert", "bench/*.rb", "fuzz", "package"
  library "erb", "etc", "fileutils", "json", "objspace", "optparse", "pathname", "shellwords", "tempfile", "tmpdir"
end
