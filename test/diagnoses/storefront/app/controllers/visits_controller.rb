# A leak: each request leaves notes with the server's thread, which never ends.
class VisitsController < ApplicationController
  def show
    notes = Thread.current[:visit_notes] ||= []
    50.times { |step| notes << "#{request.path} #{step}".ljust(500) }
    head :ok
  end
end
