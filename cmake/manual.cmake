# Installs the man page and the shells' completion, which the command itself prints.
function(install_printed name destination)
  add_custom_command(TARGET slotlight POST_BUILD COMMAND slotlight ${ARGN} > printed/${name})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/printed/${name} DESTINATION ${destination})
endfunction()

# A cross build can't run it.
if(NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/printed)
  install_printed(slotlight.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  install_printed(slotlight ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
  install_printed(_slotlight ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completion zsh)
  install_printed(slotlight.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
endif()
