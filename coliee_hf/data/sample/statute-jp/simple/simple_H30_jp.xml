<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="H30-1-A" label="N">
<article>1</article>
<t2>
人は、十九歳の誕生日に成人となる。
</t2>
</pair>
<pair id="H30-1-I" label="Y">
<article>2</article>
<t2>
年少者が有する契約の取消権は、その年少者が成人となった後六箇月を経過したときに消滅する。
</t2>
</pair>
<pair id="H30-1-U" label="N">
<article>3-2</article>
<t2>
徒弟名簿に登載された年少者は、成人と同様に、その職に用いる道具のために金銭を借り入れることができる。
</t2>
</pair>
<pair id="H30-2-A" label="Y">
<article>8</article>
<t2>
商人Ａは、過去一年間にＢと三回取引をした。ＡがＢの新たな申込みに五日以内に返答しないときは、Ａは、その申込みに拘束される。
</t2>
</pair>
<pair id="H30-2-I" label="N">
<article>9</article>
<t2>
Ａ及びＢは、ＢがＡの農場を賃料を払って十年間借りることを、口約束で有効に取り決めることができる。
</t2>
</pair>
<pair id="H30-2-U" label="Y">
<article>12</article>
<article>14</article>
<t2>
誤記された価格の訂正は、その誤記を知らないで対価を支払った転買人に影響を及ぼさない。
</t2>
</pair>
<pair id="H30-3-A" label="Y">
<article>15</article>
<t2>
本人の名を告げないで授権の範囲内で契約を結んだ代理人は、本人とともにその契約に拘束される。
</t2>
</pair>
<pair id="H30-3-I" label="N">
<article>17</article>
<t2>
授権は、本人が死亡したときは、代理人がこれを知る前であっても終了する。
</t2>
</pair>
<pair id="H30-3-U" label="Y">
<article>20</article>
<t2>
Ａは、古すぎてもはや取り立てられないものであることに気付かないまま、昔の勘定を済ませた。この場合、Ａは、その金を返してもらうことができない。
</t2>
</pair>
<pair id="H30-4-A" label="Y">
<article>25</article>
<article>26</article>
<t2>
海岸に漂着した積荷を見つけた者は、十日以内に、これを教区の書記に届け出なければならない。
</t2>
</pair>
<pair id="H30-4-I" label="N">
<article>28</article>
<t2>
盗まれた家畜の元の所有者は、公認市場において日中にこれを買い受けた者からは、いかなる場合にも、その家畜を取り戻すことができない。
</t2>
</pair>
<pair id="H30-4-U" label="N">
<article>29</article>
<t2>
Ａは、Ｂのものであると知りながら、その木材を削って椅子をこしらえた。この場合、椅子の所有者はＡである。
</t2>
</pair>
<pair id="H30-5-A" label="Y">
<article>33</article>
<t2>
Ａのヤギが、Ａの土地とＢの土地とを隔てる石垣を突き崩した。この場合、Ａは、積み直しの代金を全て支払わなければならない。
</t2>
</pair>
<pair id="H30-5-I" label="N">
<article>37</article>
<t2>
共有者は、持分を自己の子に売却する前に、他の共有者に対してその売渡しを申し出なければならない。
</t2>
</pair>
<pair id="H30-5-U" label="Y">
<article>39</article>
<article>40</article>
<t2>
Ａは、指輪をＢに手渡して質入れした。Ｂは、その指輪を使用することはできないが、債務の支払が四十日遅れたときは、公開の競りによってこれを売却することができる。
</t2>
</pair>
<pair id="H30-6-A" label="Y">
<article>41</article>
<t2>
畑に設定された抵当の効力は、持ち主がその後に建てた納屋にも及ぶ。
</t2>
</pair>
<pair id="H30-6-I" label="N">
<article>44</article>
<t2>
雇主は、労働者が自己に対して負う債務と、その労働者の賃金債権とを相殺することができる。
</t2>
</pair>
<pair id="H30-6-U" label="Y">
<article>47</article>
<t2>
隠れた欠陥を知っていた売主は、六十日の期間の制限を主張することができない。
</t2>
</pair>
<pair id="H30-7-A" label="N">
<article>49</article>
<t2>
贈り物をした者は、相手と友人でなくなったというだけの理由で、既に渡した品を取り返すことができる。
</t2>
</pair>
<pair id="H30-7-I" label="N">
<article>51</article>
<article>52</article>
<t2>
誰にも危険を及ぼしていない借家人が、住居の全部を同意なく転貸した。この場合、家主は、賃貸借を終了させ、十二月にその借家人を立ち退かせることができる。
</t2>
</pair>
<pair id="H30-7-U" label="Y">
<article>56</article>
<t2>
前をよく見ずに自転車を走らせ、同じく周囲に気を配っていなかった歩行者に衝突した者は、損害の五割についてのみ責任を負う。
</t2>
</pair>
<pair id="H30-8-A" label="N">
<article>58</article>
<t2>
配達中の運転手が誤って割った窓について弁償をした会社は、その運転手に弁償額を負担させることができる。
</t2>
</pair>
</dataset>
