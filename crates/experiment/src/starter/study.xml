<?xml version="1.0" encoding="UTF-8"?>
<!-- Every pool size under every policy, on 20 synthetic working days each. -->
<study version="1" name="Starter study" replications="20">
  <batch horizon="10h">
    <classes file="classes.csv"/>
    <nodes values="40 48 56"/>
    <policy name="fcfs"/>
    <policy name="easy"/>
  </batch>
</study>
