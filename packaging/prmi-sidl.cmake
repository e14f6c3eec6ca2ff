# prmi_add_sidl(<target> CLIENT|SERVER <file>... [LANGUAGE c|cxx|fortran] [IMPL_DIRECTORY <folder>]
#               [OPTIONS <option of sidlc>...])
#
# Generates code from SIDL files in the build folder, and adds it to a target. A server's Impl files are the user's: they
# stay in IMPL_DIRECTORY (default: the current source folder), and the target <target>_impl writes them there, keeping
# what is in their splicer blocks.
cmake_policy(VERSION 3.20)

function(_prmi_check_language target language)
  set(cmake_name_c C)
  set(cmake_name_cxx CXX)
  set(cmake_name_fortran Fortran)
  if(NOT DEFINED cmake_name_${language})
    message(FATAL_ERROR "prmi_add_sidl(${target}): LANGUAGE is c, cxx or fortran, not '${language}'.")
  endif()
  foreach(needed C ${cmake_name_${language}})
    if(NOT CMAKE_${needed}_COMPILER_LOADED)
      message(FATAL_ERROR "prmi_add_sidl(${target}) generates ${needed}, so project() must enable that language.")
    endif()
  endforeach()
  if(language STREQUAL "fortran" AND NOT TARGET prmi::fortran)
    message(STATUS "prmi was built without a Fortran compiler, so there is no prmi::fortran. "
                   "${target} needs a library that is compiled from \${prmi_FORTRAN_SOURCE}.")
  endif()
endfunction()

# Sets `is_new` to whether the target lacks this generated source so far. Calls for the same SIDL give the same stubs,
# whatever their language and side, and a program must have them once.
function(_prmi_claim_source target file folder is_new)
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE name)
  # These are the folders of --language-subdirs and --hide-glue.
  string(REGEX REPLACE "(^(c|cxx|fortran)/|glue/)+" "" name "${name}")
  get_target_property(earlier ${target} "_prmi_source_${name}")
  set(${is_new} FALSE PARENT_SCOPE)
  if(NOT earlier)
    set_target_properties(${target} PROPERTIES "_prmi_source_${name}" "${file}")
    set(${is_new} TRUE PARENT_SCOPE)
    return()
  endif()
  file(SHA1 "${earlier}" earlier_sum)
  file(SHA1 "${file}" sum)
  if(NOT sum STREQUAL earlier_sum)
    message(FATAL_ERROR "Two calls of prmi_add_sidl(${target}) generate different versions of ${name}. "
                        "Give all SIDL files of a package to one call, and the same OPTIONS to calls for the same files.")
  endif()
endfunction()

# Two targets that wrote the same module into one folder would race. So a target gets a folder of its own, unless the
# project has chosen one and no other target writes these modules there.
function(_prmi_place_modules target sources)
  get_target_property(chosen ${target} Fortran_MODULE_DIRECTORY)
  set(shared "${CMAKE_CURRENT_BINARY_DIR}")
  if(chosen)
    cmake_path(ABSOLUTE_PATH chosen BASE_DIRECTORY "${shared}" NORMALIZE OUTPUT_VARIABLE shared)
    foreach(file IN LISTS sources)
      cmake_path(GET file STEM module)
      get_property(writer GLOBAL PROPERTY "_prmi_writer_${shared}/${module}")
      if(NOT writer)
        set_property(GLOBAL PROPERTY "_prmi_writer_${shared}/${module}" ${target})
      elseif(NOT writer STREQUAL target)
        set(chosen FALSE)
      endif()
    endforeach()
  endif()
  set(folder "${shared}")
  if(NOT chosen)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_sidl/modules")
    set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY "${folder}")
    # The modules of other targets are still there.
    target_include_directories(${target} PRIVATE "$<$<COMPILE_LANGUAGE:Fortran>:${shared}>")
  endif()
  file(MAKE_DIRECTORY "${folder}")
  if(NOT folder MATCHES "\\$<")
    target_include_directories(${target} BEFORE PUBLIC "$<BUILD_INTERFACE:${folder}>")
  endif()
endfunction()

# Sets `name` to one that no other call for this target has: "heat.server.c".
function(_prmi_name_call target wanted name)
  get_target_property(calls ${target} _prmi_calls)
  while(wanted IN_LIST calls)
    string(APPEND wanted "+")
  endwhile()
  set_property(TARGET ${target} APPEND PROPERTY _prmi_calls "${wanted}")
  set(${name} "${wanted}" PARENT_SCOPE)
endfunction()

function(prmi_add_sidl target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LANGUAGE;IMPL_DIRECTORY" "CLIENT;SERVER;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT (arg_CLIENT OR arg_SERVER) OR (arg_CLIENT AND arg_SERVER))
    message(FATAL_ERROR "prmi_add_sidl(${target}) takes either CLIENT or SERVER, and then the SIDL files.")
  endif()
  if(NOT DEFINED arg_LANGUAGE AND NOT "LANGUAGE" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(arg_LANGUAGE c)
  endif()
  string(TOLOWER "${arg_LANGUAGE}" language)
  _prmi_check_language(${target} "${language}")

  set(inputs)
  foreach(file IN LISTS arg_CLIENT arg_SERVER)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND inputs "${file}")
  endforeach()
  if(NOT arg_IMPL_DIRECTORY)
    set(arg_IMPL_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_IMPL_DIRECTORY NORMALIZE OUTPUT_VARIABLE impl_folder)
  get_target_property(sidlc prmi::sidlc IMPORTED_LOCATION)
  if(arg_SERVER)
    set(side server)
    set(command "${sidlc}" --server=${language} "--vpath=${impl_folder}")
  else()
    set(side client)
    set(command "${sidlc}" --client=${language})
  endif()
  list(GET inputs 0 first)
  cmake_path(GET first STEM stem)
  _prmi_name_call(${target} "${stem}.${side}.${language}" call)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_sidl/${call}")
  list(APPEND command ${arg_OPTIONS} -o "${folder}" ${inputs})

  # Which files there will be depends on the SIDL, so a change in it configures again. They are written now as well, to
  # be compared with those of other calls.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND ${command} --no-warnings WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${command} --no-warnings --list-outputs WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  OUTPUT_VARIABLE outputs OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" outputs "${outputs}")
  list(FILTER outputs INCLUDE REGEX "\\.([ch]|[ch]xx|f90)$")

  set(glue)
  set(own_files)
  foreach(file IN LISTS outputs)
    set(is_new TRUE)
    if(file MATCHES "_Impl\\.[a-z0-9]+$")
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE name)
      # The glob notices when the file appears. Until then, the one with empty methods stands in.
      file(GLOB own CONFIGURE_DEPENDS "${impl_folder}/${name}")
      if(own)
        list(APPEND own_files "${own}")
        continue()
      endif()
      message(STATUS "${name} is missing, so its methods do nothing. Build the target ${target}_impl to write it.")
    elseif(NOT file MATCHES "\\.h(xx)?$")
      _prmi_claim_source(${target} "${file}" "${folder}" is_new)
    endif()
    if(is_new)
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
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Generating ${call} for ${target}" VERBATIM)
  target_sources(${target} PRIVATE "${stamp}" ${glue} ${own_files})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")

  if(language STREQUAL "cxx")
    target_compile_features(${target} PUBLIC cxx_std_17)
  elseif(language STREQUAL "fortran")
    list(FILTER outputs INCLUDE REGEX "\\.f90$")
    _prmi_place_modules(${target} "${outputs}")
    set_source_files_properties(${outputs} ${own_files} PROPERTIES Fortran_FORMAT FREE)
  endif()

  if(arg_SERVER)
    target_include_directories(${target} PRIVATE "${impl_folder}")
    add_custom_target(${target}_impl_${call} COMMAND ${command} --update-vpath
                      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
    if(NOT TARGET ${target}_impl)
      add_custom_target(${target}_impl)
    endif()
    add_dependencies(${target}_impl ${target}_impl_${call})
  endif()
endfunction()
