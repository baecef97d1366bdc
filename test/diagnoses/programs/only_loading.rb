# finds: nothing
# The process loads libraries from start to end, and does nothing with them.
%w[bundler erb ipaddr json net/http open-uri openssl optparse pp resolv ripper rubygems/installer
   rubygems/package rubygems/commands/update_command tempfile time yaml].each { require _1 }
