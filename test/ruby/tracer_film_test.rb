# frozen_string_literal: true

require_relative "tracer_helper"

class TracerFilmTest < TracerTest
  BLACK = "000000"
  AGES = { "empty slot" => "1f77b4", "old slot" => "ff7f0e", "young slot" => "2ca02c" }.freeze
  # D3's category20, at the number of each type.
  TYPES = { "T_STRING" => "98df8a", "T_REGEXP" => "d62728", "T_ARRAY" => "ff9896", "T_HASH" => "9467bd",
            "T_STRUCT" => "c5b0d5", "T_OBJECT" => "aec7e8", "T_ICLASS" => "17becf" }.freeze

  def test_the_type_picture_has_a_pixel_for_each_object_that_ruby_counts
    number, counts, pages = JSON.parse(run_ours(<<~RUBY).out)
      require "json"
      $kept = Array.new(3000) { |n| [Object.new, "x" * (n % 500), { n => n }] }
      counts = ObjectSpace.count_objects
      GC.disable
      pages = nil
      GC::Tracer.start_objspace_recording("film", :type) do
        # The second round allocates nothing.
        2.times { GC.start; ObjectSpace.count_objects(counts); pages = GC.stat(:heap_eden_pages) }
      end
      puts JSON.generate([GC.count, counts, pages])
    RUBY
    frame = format("film/ppm/%08d.2.ppm", number)

    assert_equal counts.slice(*TYPES.keys), TYPES.transform_values(&colors(frame))
    assert_match(/PPM raw, \d+ by #{pages} /, succeed("pamfile", frame).out)
    assert_equal TYPES, legend.transform_keys { |name| name.delete_prefix("RUBY_") }.slice(*TYPES.keys)
    assert_empty colors(frame).keys - legend.values - [BLACK]
  end

  def test_the_age_picture_shows_objects_die_and_grow_old
    first = run_ours(<<~RUBY).out.to_i
      4.times { GC.start }
      GC.disable
      $kept = Array.new(20_000) { Object.new }
      30_000.times { Object.new }
      GC::Tracer.start_objspace_recording("film")
      print GC.count + 1
      4.times { GC.start }
      GC::Tracer.stop_objspace_recording
      GC.start
    RUBY
    names = (first..(first + 3)).flat_map { |number| (0..2).map { |phase| format("%08d.%d.ppm", number, phase) } }
    start, swept, last = names.values_at(0, 2, -1).map { |name| AGES.transform_values(&colors("film/ppm/#{name}")) }

    assert_equal names, Dir.children(path("film/ppm")).sort
    assert_equal AGES, legend
    assert_in_delta 30_000, start["young slot"] - swept["young slot"], 500
    assert_in_delta 20_000, last["old slot"] - start["old slot"], 500
  end

  def test_bad_calls_raise_and_a_block_always_stops
    result = run_ours(<<~RUBY)
      def attempt = p((yield rescue $!.class))
      attempt { GC::Tracer.start_objspace_recording("film", :color) }
      attempt { GC::Tracer.start_objspace_recording("no/such/folder") }
      attempt { GC::Tracer.start_objspace_recording("film") { GC::Tracer.start_objspace_recording("other") } }
      attempt { GC::Tracer.start_objspace_recording("film") { 42 } }
      attempt { GC::Tracer.stop_objspace_recording }
    RUBY

    assert_equal %w[ArgumentError Errno::ENOENT RuntimeError nil nil], result.out.split
  end

  def test_a_forked_child_draws_into_a_folder_of_its_own
    child = film("print Process.wait(fork { 2.times { GC.start } }); GC.start").out

    assert_equal([3, 6], ["film/ppm", "film/fork-#{child}/ppm"].map { |folder| Dir.children(path(folder)).size })
  end

  def test_a_second_recording_moves_the_first_film_aside_and_nothing_else
    film("Process.wait(fork { GC.start }); 3.times { GC.start }")
    succeed(RUBY, CONVERTER, "film")
    first = files_in("film")
    others = %w[notes.txt png/logo.png ppm/photo.ppm].each { write("film/#{_1}", "precious") }
    film

    assert_equal([first], Dir.glob("film/film.earlier/*", base: @dir).map { files_in(_1) })
    assert_equal ["color_description.txt", *others], files_in("film").keys.grep_v(%r{\Afilm.earlier/|\Appm/\d})
    assert_equal 3, Dir.glob("film/ppm/0*", base: @dir).size
  end

  def test_the_five_newest_of_earlier_films_are_kept
    run_ours("GC.disable; (1..8).each { |n| GC::Tracer.start_objspace_recording('film') { n.times { GC.start } } }")

    assert_equal([9, 12, 15, 18, 21], Dir.glob(path("film/film.earlier/*/ppm")).map { Dir.children(_1).size })
  end

  def test_a_folder_that_is_in_use_is_left_to_its_film
    write("second.rb", "require 'gc_tracer'; GC.disable; GC::Tracer.start_objspace_recording('film') { GC.start }")
    result = film("GC.start; print Process.wait(spawn(RbConfig.ruby, '-I#{LIB}', 'second.rb')); GC.start")

    assert_one_line(/another process is recording to .*film, so/, result.err)
    assert_equal([6, 3], ["film/ppm", "film/fork-#{result.out}/ppm"].map { Dir.children(path(_1)).size })
  end

  def test_a_failed_write_leaves_no_half_picture
    assert_one_line(/pictures in .* end early.*File too large/, film("2.times { GC.start }", rlimit_fsize: 8192).err)
    assert_empty Dir.children(path("film/ppm"))
  end

  def test_netpbm_reads_each_png_as_the_picture_that_it_came_from
    film
    FileUtils.mv(path("film"), path("objspace_records"))

    assert_equal "Open objspace_records/viewer.html\n", succeed(RUBY, "-w", CONVERTER).out
    assert_equal 3, Dir.children(path("objspace_records/png")).size
    Dir.each_child(path("objspace_records/ppm")) do |name|
      assert_equal File.binread(path("objspace_records/ppm/#{name}")),
                   succeed("pngtopnm", "objspace_records/png/#{name}.png").out.b
    end
  end

  def test_a_damaged_picture_is_named_and_left_out
    film
    succeed(RUBY, CONVERTER, "film")
    cut = Dir.glob(path("film/ppm/*")).last
    ["", "P6\n9 9\n255\nshort", "P6\n0 0\n255\n", "P6\n16777216 16777216\n255\n",
     "P6\n99999999999 1\n255\n"].each do |text|
      File.write(cut, text)
      result = execute(RUBY, CONVERTER, "film")

      assert_one_line(/\.2\.ppm is left out: it is not a whole/, result.err)
      assert_equal [1, 2], [result.status.exitstatus, File.read(path("film/viewer.html")).scan("data:image/png").size]
    end
  end

  def test_the_converter_refuses_bad_input_in_one_line
    FileUtils.mkdir_p(path("empty/ppm"))
    write("unexplained/ppm/00000001.0.ppm", "P6\n1 1\n255\nrgb")
    { %w[missing] => /cannot read missing/, %w[empty] => /has no pictures/, %w[a b] => /name one folder/,
      %w[--bad] => /name one folder/, %w[unexplained] => /No such file.*color_description/ }.each do |arguments, reason|
      result = execute(RUBY, CONVERTER, *arguments)

      assert_one_line reason, result.err
      assert_equal 2, result.status.exitstatus
    end
  end

  private

  def film(source = "GC.start", **options)
    run_ours("GC.start; GC.disable; GC::Tracer.start_objspace_recording('film') { #{source} }", **options)
  end

  def files_in(folder)
    names = Dir.glob("**/*", base: path(folder)).select { File.file?(path("#{folder}/#{_1}")) }
    names.to_h { [_1, File.binread(path("#{folder}/#{_1}")).hash] }
  end

  def legend = File.readlines(path("film/color_description.txt"), chomp: true).to_h { |line| line.split("\t#") }

  # How many pixels have each colour, as netpbm reads them.
  def colors(file)
    succeed("ppmhist", "-noheader", file).out.lines.to_h do |line|
      *color, _luminosity, count = line.split.map(&:to_i)
      [format("%02x%02x%02x", *color), count]
    end
  end
end
