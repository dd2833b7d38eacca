custom_target('dsound32', kwargs: dsound_target)
