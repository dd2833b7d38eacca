custom_target('dsound64', kwargs: dsound_target)
