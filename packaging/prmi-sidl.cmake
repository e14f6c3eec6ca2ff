# prmi_add_sidl(<target> CLIENT|SERVER <file>... [IMPL_DIRECTORY <folder>] [OPTIONS <option of sidlc>...])
#
# Generates C from SIDL files in the build folder, and adds it to a target. A server's Impl files are the user's: they
# stay in IMPL_DIRECTORY (default: the current source folder), and the target <target>_impl writes them there, keeping
# what is in their splicer blocks.
cmake_policy(VERSION 3.20)

function(prmi_add_sidl target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" IMPL_DIRECTORY "CLIENT;SERVER;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT (arg_CLIENT OR arg_SERVER) OR (arg_CLIENT AND arg_SERVER))
    message(FATAL_ERROR "prmi_add_sidl(${target}) takes either CLIENT or SERVER, and then the SIDL files.")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "prmi_add_sidl generates C, so project() must enable the language C.")
  endif()

  set(inputs)
  foreach(file IN LISTS arg_CLIENT arg_SERVER)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND inputs "${file}")
  endforeach()
  list(GET inputs 0 first)
  cmake_path(GET first STEM stem)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_sidl/${stem}")
  if(NOT arg_IMPL_DIRECTORY)
    set(arg_IMPL_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_IMPL_DIRECTORY NORMALIZE OUTPUT_VARIABLE impl_folder)
  get_target_property(sidlc prmi::sidlc IMPORTED_LOCATION)
  if(arg_SERVER)
    set(command "${sidlc}" --server=c "--vpath=${impl_folder}")
  else()
    set(command "${sidlc}" --client=c)
  endif()
  list(APPEND command ${arg_OPTIONS} -o "${folder}" ${inputs})

  # Which files there will be depends on the SIDL, so a change in it configures again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND ${command} --list-outputs WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  OUTPUT_VARIABLE outputs OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" outputs "${outputs}")

  set(glue)
  set(own_files)
  foreach(file IN LISTS outputs)
    if(file MATCHES "_Impl\\.[ch]$")
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE name)
      # The glob notices when the file appears. Until then, the one with empty methods stands in.
      file(GLOB own CONFIGURE_DEPENDS "${impl_folder}/${name}")
      if(own)
        list(APPEND own_files "${own}")
        continue()
      endif()
    endif()
    if(file MATCHES "\\.[ch]$")
      list(APPEND glue "${file}")
    endif()
  endforeach()

  # sidlc leaves unchanged files alone, so only a stamp shows when it last ran. It runs beside the user's sources, so
  # that OPTIONS may have relative paths.
  set(stamp "${folder}/stamp")
  add_custom_command(OUTPUT "${stamp}" BYPRODUCTS ${glue}
    COMMAND ${command} "--depfile=${stamp}.d"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${inputs} ${own_files} "${sidlc}" DEPFILE "${stamp}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Generating C for ${target} from SIDL" VERBATIM)
  target_sources(${target} PRIVATE "${stamp}" ${glue} ${own_files})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")

  if(arg_SERVER)
    target_include_directories(${target} PRIVATE "${impl_folder}")
    add_custom_target(${target}_impl_${stem} COMMAND ${command} --update-vpath
                      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
    if(NOT TARGET ${target}_impl)
      add_custom_target(${target}_impl)
    endif()
    add_dependencies(${target}_impl ${target}_impl_${stem})
  endif()
endfunction()
