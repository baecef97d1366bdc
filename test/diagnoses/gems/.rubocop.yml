inherit_from: ../programs/.rubocop.yml
