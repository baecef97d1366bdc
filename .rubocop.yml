plugins:
  - rubocop-minitest

AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - build/**/*
    - node_modules/**/*

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

Style/FormatStringToken:
  EnforcedStyle: unannotated

Metrics/AbcSize:
  Max: 25

# It has one method for each table.
Metrics/ClassLength:
  Exclude:
    - bench/overhead.rb

Metrics/MethodLength:
  Max: 15
  CountAsOne: [array, hash, heredoc]
